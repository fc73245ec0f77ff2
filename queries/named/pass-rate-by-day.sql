-- The pass rate on each day.
select day, count(*) filter (not is_failed) as passes, count(*) as runs, rate_text(passes, runs) as pass_rate
from rated_runs
where in_period
group by day
order by day
