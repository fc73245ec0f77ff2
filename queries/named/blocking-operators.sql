-- The operators that were the cause of failed runs, and how often they were failing at all.
-- Operators fail with those that they depend on, so the second count is the larger for a victim.
with blamed as (
    select
        component as operator, count(*) as caused_runs, count(*) filter (install_result = 'failure') as caused_installs,
        arg_max(message, (started_at, run_id)) as message
    from period.causes join period.runs using (run_id)
    where category = 'operator' and component is not null
    group by component
),
failing as (
    select operator, count(distinct run_id) as failing_in_runs, arg_max(message, (started_at, run_id, condition)) as message
    from period.operators join period.runs using (run_id)
    where result in ('failure', 'error') and operator <> 'version' and (condition, status) in (('Degraded', 'True'), ('Available', 'False'))
    group by operator
)
select
    operator, coalesce(caused_runs, 0) as caused_runs, coalesce(caused_installs, 0) as caused_installs,
    coalesce(failing_in_runs, 0) as failing_in_runs, coalesce(blamed.message, failing.message) as message
from blamed full join failing using (operator)
order by caused_runs desc, failing_in_runs desc, operator
