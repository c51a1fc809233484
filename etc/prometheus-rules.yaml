# Alert rules for Prometheus. docs/operations.md has the job that scrapes the domserver.
# Every domserver gives the same figures, so `max` and `min` make one alert of them.
groups:
  - name: juryroom
    rules:
      - alert: DomserverDown
        expr: up{job="juryroom"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or cannot use its database."
      - alert: ContestQueueStuck
        expr: max(juryroom_oldest_job_seconds{lane="contest"}) > 60
        labels: {severity: critical}
        annotations:
          summary: A team has waited {{ $value | humanizeDuration }}. See `domserver queue list`.
      - alert: LaneSlow
        expr: max by (lane) (juryroom_oldest_job_seconds{lane=~"run|practice"}) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Work in the lane {{ $labels.lane }} has waited {{ $value | humanizeDuration }}.
      - alert: VerdictsSlow
        expr: max(juryroom_time_to_verdict_seconds{lane="contest", percentile="95"}) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One verdict in twenty takes over {{ $value | humanizeDuration }}.
      - alert: JudgingErrors
        expr: max(juryroom_judging_errors) > 0
        labels: {severity: critical}
        annotations:
          summary: Submissions failed on all their tries. See `domserver queue errors`.
      - alert: TooFewSlots
        expr: max(juryroom_slots{lane="contest"}) < max(juryroom_wanted_slots)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Only {{ $value }} slots take contest work, fewer than are wanted.
      - alert: JudgehostDown
        expr: max by (host) (juryroom_judgehost_up) == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} is silent. Drain or revoke it if that is meant."
      - alert: LanguageWithdrawn
        expr: max by (host) (juryroom_judgehost_withdrawn_languages) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has withdrawn a language. The Judging page says why."
      - alert: JudgehostDiskLow
        expr: min by (host) (juryroom_judgehost_free_disk_bytes) < 512 * 1024 * 1024
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has {{ $value | humanize1024 }}B of disk left."
