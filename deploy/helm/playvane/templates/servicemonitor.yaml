{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "playvane.name" . }}
  labels:
    {{- include "playvane.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # Names the job "playvane", as deploy/alerts.yml expects.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "playvane.selector" . | nindent 6 }}
  endpoints:
    - port: http
      scheme: {{ ternary "http" "https" (empty .Values.tls.secretName) }}
      authorization:
        credentials:
          name: {{ quote .Values.serviceMonitor.secretName }}
          key: {{ quote .Values.serviceMonitor.secretKey }}
      {{- with .Values.serviceMonitor.tlsConfig }}
      tlsConfig:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
