# promtool test rules alerts.test.yml
# Each alert is quiet at minute 10, and fires at minute 30.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: 'up{job="keelson", instance="a"}'
        values: 1x10 0x20
    alert_rule_test:
      - {alertname: KeelsonNodeUnreachable, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonNodeUnreachable
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, instance: a}
            exp_annotations:
              summary: Prometheus cannot scrape a.
              runbook: docs/monitoring.md#a-node-is-unreachable

  - interval: 1m
    input_series:
      - series: 'keelson_controller_active{job="keelson", instance="a"}'
        values: 1x10 stale
      - series: 'up{job="keelson", instance="a"}'
        values: 1x10 0x20
    alert_rule_test:
      - {alertname: KeelsonNoController, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonNoController
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: keelson}
            exp_annotations:
              summary: The cluster has no controller.
              runbook: docs/monitoring.md#there-is-no-controller

  - interval: 1m
    input_series:
      - series: 'keelson_metadata_partitions_leaderless{job="keelson", instance="a"}'
        values: 0x10 2x20
    alert_rule_test:
      - {alertname: KeelsonPartitionsOffline, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonPartitionsOffline
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: keelson}
            exp_annotations:
              summary: Partitions have no leader.
              runbook: docs/monitoring.md#partitions-refuse-writes

  - interval: 1m
    input_series:
      - series: 'keelson_broker_partitions_under_minimum{job="keelson", instance="a"}'
        values: 0x10 1x20
    alert_rule_test:
      - {alertname: KeelsonIsrBelowMinimum, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonIsrBelowMinimum
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: keelson}
            exp_annotations:
              summary: Partitions have too few replicas in sync, and refuse writes.
              runbook: docs/monitoring.md#partitions-refuse-writes

  - interval: 1m
    input_series:
      - series: 'keelson_broker_partitions_under_replicated{job="keelson", instance="a"}'
        values: 0x3 4x3 0x2 4x20
    alert_rule_test:
      - {alertname: KeelsonUnderReplicated, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonUnderReplicated
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson}
            exp_annotations:
              summary: Replicas have been out of sync for 10 minutes.
              runbook: docs/monitoring.md#replicas-are-out-of-sync

  - interval: 1m
    input_series:
      - series: 'keelson_broker_request_seconds_bucket{job="keelson", instance="a", request="produce", le="0.01"}'
        values: 0+100x10 1090+90x20
      - series: 'keelson_broker_request_seconds_bucket{job="keelson", instance="a", request="produce", le="0.5"}'
        values: 0+100x10 1090+90x20
      - series: 'keelson_broker_request_seconds_bucket{job="keelson", instance="a", request="produce", le="1"}'
        values: 0+100x31
      - series: 'keelson_broker_request_seconds_bucket{job="keelson", instance="a", request="produce", le="+Inf"}'
        values: 0+100x31
    alert_rule_test:
      - {alertname: KeelsonSlowWrites, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonSlowWrites
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, instance: a}
            exp_annotations:
              summary: One write in a hundred takes over half a second on a.
              runbook: docs/monitoring.md#writes-are-slow

  - interval: 1m
    input_series:
      - series: 'keelson_disk_free_bytes{job="keelson", instance="a"}'
        values: 1000x10 980-20x20
      - series: 'keelson_disk_reserve_bytes{job="keelson", instance="a"}'
        values: 10x31
    alert_rule_test:
      - {alertname: KeelsonDiskFilling, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonDiskFilling
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, instance: a}
            exp_annotations:
              summary: At this rate a refuses writes within six hours.
              runbook: docs/monitoring.md#a-disk-is-filling

  - interval: 1m
    input_series:
      - series: 'keelson_disk_free_bytes{job="keelson", instance="a"}'
        values: 11x10 9x20
      - series: 'keelson_disk_reserve_bytes{job="keelson", instance="a"}'
        values: 10x31
    alert_rule_test:
      - {alertname: KeelsonDiskFull, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonDiskFull
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: keelson, instance: a}
            exp_annotations:
              summary: a refuses writes for lack of space.
              runbook: docs/monitoring.md#a-disk-is-filling

  - interval: 1m
    input_series:
      - series: 'keelson_group_lag_seconds{job="keelson", instance="a", group="billing", topic="orders"}'
        values: 0+60x31
    alert_rule_test:
      - {alertname: KeelsonConsumerLag, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonConsumerLag
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, group: billing, topic: orders}
            exp_annotations:
              summary: Group billing is over 10 minutes behind in orders.
              runbook: docs/monitoring.md#a-group-is-behind

  - interval: 1m
    input_series:
      - series: 'keelson_group_retention_used_ratio{job="keelson", instance="a", group="billing", topic="orders"}'
        values: 0.7x10 0.9x20
    alert_rule_test:
      - {alertname: KeelsonConsumerLosingRecords, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonConsumerLosingRecords
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: keelson, group: billing, topic: orders}
            exp_annotations:
              summary: Retention is about to delete records of orders that group billing has not read.
              runbook: docs/monitoring.md#a-group-is-behind

  - interval: 1m
    input_series:
      - series: 'keelson_survey_failures_total{job="keelson", instance="a"}'
        values: 0x2 1x7 2+4x20
    alert_rule_test:
      - {alertname: KeelsonLagUnknown, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonLagUnknown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, instance: a}
            exp_annotations:
              summary: a cannot find out how far its groups and followers are.
              runbook: docs/monitoring.md#lag-is-unknown

  - interval: 1m
    input_series:
      - series: 'keelson_log_cleaner_failing_logs{job="keelson", instance="a"}'
        values: 0x10 1x20
      - series: 'keelson_log_cleaner_waiting_logs{job="keelson", instance="b"}'
        values: 3x31
      - series: 'keelson_log_cleaner_io_bytes_total{job="keelson", instance="b"}'
        values: 0+50x10 500x20
    alert_rule_test:
      - {alertname: KeelsonCleanerStuck, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonCleanerStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, instance: a}
            exp_annotations:
              summary: Compaction fails or stands still on a.
              runbook: docs/monitoring.md#clean-up-is-stuck
          - exp_labels: {severity: warning, job: keelson, instance: b}
            exp_annotations:
              summary: Compaction fails or stands still on b.
              runbook: docs/monitoring.md#clean-up-is-stuck

  - interval: 1m
    input_series:
      - series: 'keelson_topic_cleanup_held_partitions{job="keelson", instance="a", topic="orders"}'
        values: 0x10 1x20
    alert_rule_test:
      - {alertname: KeelsonCleanupHeldBack, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonCleanupHeldBack
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: keelson, topic: orders}
            exp_annotations:
              summary: The clean-up of orders is held back.
              runbook: docs/monitoring.md#clean-up-is-stuck

  - interval: 1m
    input_series:
      - series: 'keelson_broker_transactions_oldest_seconds{job="keelson", instance="a"}'
        values: 0+60x31
    alert_rule_test:
      - {alertname: KeelsonHangingTransaction, eval_time: 10m, exp_alerts: []}
      - alertname: KeelsonHangingTransaction
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: keelson, instance: a}
            exp_annotations:
              summary: A transaction on a has outlived transaction.max.timeout.ms.
              runbook: docs/monitoring.md#a-transaction-hangs
