select name, owner, direction, rate_of(flakes, runs) as rate, rate_of(base_flakes, base_runs) as baseline
from monitor_changes
order by direction desc, flakes desc, name, runs
