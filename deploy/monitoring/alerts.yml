# The thresholds suit the default settings. alerts.test.yml shows each alert firing.
groups:
  - name: keelson
    rules:
      - alert: KeelsonNodeUnreachable
        expr: up{job=~"keelson.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}."
          runbook: docs/monitoring.md#a-node-is-unreachable

      - alert: KeelsonNoController
        expr: sum by (job) (keelson_controller_active or 0 * up{job=~"keelson.*"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The cluster has no controller."
          runbook: docs/monitoring.md#there-is-no-controller

      - alert: KeelsonPartitionsOffline
        expr: max by (job) (keelson_metadata_partitions_leaderless) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions have no leader."
          runbook: docs/monitoring.md#partitions-refuse-writes

      - alert: KeelsonIsrBelowMinimum
        expr: sum by (job) (keelson_broker_partitions_under_minimum) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions have too few replicas in sync, and refuse writes."
          runbook: docs/monitoring.md#partitions-refuse-writes

      - alert: KeelsonUnderReplicated
        expr: sum by (job) (keelson_broker_partitions_under_replicated) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Replicas have been out of sync for 10 minutes."
          runbook: docs/monitoring.md#replicas-are-out-of-sync

      - alert: KeelsonSlowWrites
        expr: histogram_quantile(0.99, sum by (job, instance, le) (rate(keelson_broker_request_seconds_bucket{request="produce"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One write in a hundred takes over half a second on {{ $labels.instance }}."
          runbook: docs/monitoring.md#writes-are-slow

      - alert: KeelsonDiskFilling
        expr: predict_linear(keelson_disk_free_bytes[1h], 6 * 3600) < keelson_disk_reserve_bytes
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "At this rate {{ $labels.instance }} refuses writes within six hours."
          runbook: docs/monitoring.md#a-disk-is-filling

      - alert: KeelsonDiskFull
        expr: keelson_disk_free_bytes <= keelson_disk_reserve_bytes
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes for lack of space."
          runbook: docs/monitoring.md#a-disk-is-filling

      - alert: KeelsonConsumerLag
        expr: max by (job, group, topic) (keelson_group_lag_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} is over 10 minutes behind in {{ $labels.topic }}."
          runbook: docs/monitoring.md#a-group-is-behind

      - alert: KeelsonConsumerLosingRecords
        expr: max by (job, group, topic) (keelson_group_retention_used_ratio) > 0.8
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Retention is about to delete records of {{ $labels.topic }} that group {{ $labels.group }} has not read."
          runbook: docs/monitoring.md#a-group-is-behind

      - alert: KeelsonLagUnknown
        expr: rate(keelson_survey_failures_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot find out how far its groups and followers are."
          runbook: docs/monitoring.md#lag-is-unknown

      - alert: KeelsonCleanerStuck
        expr: keelson_log_cleaner_failing_logs > 0 or (keelson_log_cleaner_waiting_logs > 0 and rate(keelson_log_cleaner_io_bytes_total[5m]) == 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Compaction fails or stands still on {{ $labels.instance }}."
          runbook: docs/monitoring.md#clean-up-is-stuck

      - alert: KeelsonCleanupHeldBack
        expr: sum by (job, topic) (keelson_topic_cleanup_held_partitions) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The clean-up of {{ $labels.topic }} is held back."
          runbook: docs/monitoring.md#clean-up-is-stuck

      - alert: KeelsonHangingTransaction
        expr: keelson_broker_transactions_oldest_seconds > 900
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A transaction on {{ $labels.instance }} has outlived transaction.max.timeout.ms."
          runbook: docs/monitoring.md#a-transaction-hangs
