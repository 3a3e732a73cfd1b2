{{- if eq .Values.mode "sqlite" }}
{{- include "playvane.validate" . }}
# A StatefulSet stops the old server before it starts the new, and its volume outlives the release.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "playvane.name" . }}
  labels:
    {{- include "playvane.labels" . | nindent 4 }}
spec:
  replicas: {{ include "playvane.replicas" . }}
  serviceName: {{ include "playvane.name" . }}
  # With the default, an upgrade cannot replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "playvane.selector" . | nindent 6 }}
  template:
    {{- include "playvane.pod" . | nindent 4 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.sqlite.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ quote .Values.sqlite.size }}
{{- end }}
