global:
  scrape_interval: 5s
  scrape_timeout: 4s
  evaluation_interval: 5s

rule_files: [alerts.yml]

# Compose's DNS answers with one address for each replica.
scrape_configs:
  - job_name: worker
    dns_sd_configs: [{names: [worker], type: A, port: 8765, refresh_interval: 10s}]
    authorization: {credentials_file: /tmp/token}
  - job_name: feed
    dns_sd_configs: [{names: [feed], type: A, port: 8765, refresh_interval: 10s}]
    authorization: {credentials_file: /tmp/token}
