select
    count(*) as runs,
    count(*) filter (is_summary) as summary_runs,
    count(*) filter (run_id in (select run_id from period.artifacts where status in ('partial', 'redacted', 'refused'))) as unreadable,
    max(started_at) as newest_run,
    (select count(*) from history.runs where not is_in_period(day) and is_rated(result, is_summary)) as baseline_runs
from period.runs
