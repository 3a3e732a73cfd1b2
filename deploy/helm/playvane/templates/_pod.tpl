{{- define "playvane.pod" -}}
{{- $postgres := eq .Values.mode "postgres" -}}
{{- $ipv6 := eq .Values.ipFamily "IPv6" -}}
{{- $any := ternary "[::]" "0.0.0.0" $ipv6 -}}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tls.secretName) -}}
metadata:
  labels:
    {{- include "playvane.selector" . | nindent 4 }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with .Values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  containers:
    - name: playvane
      image: {{ printf "%s:%s" .Values.image.repository .Values.image.tag | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        - serve
        - --grpc={{ $any }}:7470
        - --http={{ $any }}:7471
        - --admin-key-file=/etc/playvane/admin/key
        {{- if .Values.tls.secretName }}
        - --tls-cert=/etc/playvane/tls/tls.crt
        - --tls-key=/etc/playvane/tls/tls.key
        {{- else }}
        - --behind-tls-proxy
        {{- end }}
        {{- if $postgres }}
        - --peer={{ $any }}:7472
        {{- /* The default would be loopback if the database is reached through a sidecar. */}}
        - --advertise={{ ternary "[$(POD_IP)]" "$(POD_IP)" $ipv6 }}:7472
        - --lease={{ .Values.postgres.lease }}
        {{- else }}
        - --db=/var/lib/playvane/playvane.db
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
      {{- if or $postgres .Values.extraEnv }}
      env:
        {{- if $postgres }}
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: PLAYVANE_DB
          valueFrom:
            secretKeyRef:
              name: {{ quote .Values.postgres.secretName }}
              key: {{ quote .Values.postgres.secretKey }}
        {{- end }}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      ports:
        - {name: grpc, containerPort: 7470}
        - {name: http, containerPort: 7471}
        {{- if $postgres }}
        - {name: peer, containerPort: 7472}
        {{- end }}
      startupProbe:
        httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: {{ div (add1 (int .Values.startupSeconds)) 2 }}
      livenessProbe:
        httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 3
      readinessProbe:
        httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 2
      {{- if .Values.preStopSeconds }}
      lifecycle:
        preStop:
          exec:
            command: [sleep, {{ int .Values.preStopSeconds | quote }}]
      {{- end }}
      # The server prints why it cannot start, which this puts in `kubectl describe pod`.
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      {{- with .Values.resources }}
      resources:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: admin-key, mountPath: /etc/playvane/admin, readOnly: true}
        {{- if .Values.tls.secretName }}
        - {name: tls, mountPath: /etc/playvane/tls, readOnly: true}
        {{- end }}
        {{- if not $postgres }}
        - {name: data, mountPath: /var/lib/playvane}
        {{- end }}
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: tmp
      emptyDir: {}
    - name: admin-key
      secret:
        secretName: {{ quote .Values.adminKey.secretName }}
        defaultMode: 0440
        items:
          - {key: {{ quote .Values.adminKey.secretKey }}, path: key}
    {{- with .Values.tls.secretName }}
    - name: tls
      secret:
        secretName: {{ quote . }}
        defaultMode: 0440
    {{- end }}
    {{- with .Values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- if and $postgres .Values.spreadOver }}
  topologySpreadConstraints:
    {{- range .Values.spreadOver }}
    - topologyKey: {{ quote . }}
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      matchLabelKeys: [pod-template-hash]
      labelSelector:
        matchLabels:
          {{- include "playvane.selector" $ | nindent 10 }}
    {{- end }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" }}
  {{- with get $.Values $field }}
  {{ $field }}:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
{{- end -}}
