apiVersion: 1
providers:
  - name: Backcourt
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
