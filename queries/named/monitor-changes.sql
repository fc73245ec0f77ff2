-- Monitors that report "flaked" more or less often than in the baseline.
select name, direction, flakes, runs, rate_text(flakes, runs) as rate, rate_text(base_flakes, base_runs) as baseline, owner
from monitor_changes
order by direction desc, p, name
