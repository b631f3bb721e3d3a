# Scrapes the three nodes of `keelson dev`. The alerts and the dashboard expect one cluster in each job.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: keelson
    static_configs:
      - targets: ["127.0.0.1:7402", "127.0.0.1:7412", "127.0.0.1:7422"]
    # A secured cluster needs these too:
    # scheme: https
    # tls_config: {ca_file: ca.pem}
    # basic_auth: {username: prometheus, password_file: prometheus.password}
