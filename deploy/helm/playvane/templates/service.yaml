apiVersion: v1
kind: Service
metadata:
  name: {{ include "playvane.name" . }}
  labels:
    {{- include "playvane.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  ipFamilies: [{{ .Values.ipFamily }}]
  selector:
    {{- include "playvane.selector" . | nindent 4 }}
  ports:
    {{- /* Meshes and gateways would otherwise take the ports' names to mean plain text. */}}
    {{- $tls := not (empty .Values.tls.secretName) }}
    - name: grpc
      port: {{ int .Values.service.grpcPort }}
      targetPort: grpc
      appProtocol: {{ ternary "tls" "kubernetes.io/h2c" $tls }}
    - name: http
      port: {{ int .Values.service.httpPort }}
      targetPort: http
      appProtocol: {{ ternary "https" "http" $tls }}
