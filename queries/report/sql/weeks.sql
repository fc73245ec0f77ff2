select strftime(day, '%G-W%V') as week, rate_of(count(*) filter (not is_failed), count(*)) as pass_rate
from rated_runs
where day is not null
group by week
order by week
