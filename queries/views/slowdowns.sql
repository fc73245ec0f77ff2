-- One row for each span whose median in a job is 20% and 30 s above its baseline.
-- The rank test must be significant after Benjamini-Hochberg over every span of every job in the period.
-- column: extra_hours: The rise of the median, times its runs.
-- cached
with family as (
    from span_durations where job is not null and runs > 0
)
select *, hours(runs * (p50_s - base_p50_s)) as extra_hours
from family
where p <= (select benjamini_hochberg(list(p), count(*), setting('false_discovery_rate')) from family)
    and p50_s - base_p50_s >= greatest(setting('slowdown_seconds'), setting('slowdown_ratio') * base_p50_s) - 1e-9
