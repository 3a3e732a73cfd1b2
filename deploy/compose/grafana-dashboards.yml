apiVersion: 1
providers:
  - name: playvane
    type: file
    options:
      path: /etc/grafana/dashboards
