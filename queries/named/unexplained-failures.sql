-- Failures that nothing explains, grouped by the signature of their likeliest error. Each is a rule to write.
-- param: limit integer = 30: How many rows.
with clues as (
    select run_id, signature, title, message, passing_with, passing_runs
    from period.contrasts semi join (select run_id from period.causes where not explained) using (run_id)
    where not is_noise
    qualify row_number() over (partition by run_id order by basis <> 'lead', rank) = 1
)
select
    count(*) as runs, count(distinct job) as jobs, signature, with_ellipses(min(title)) as title,
    max(percent(passing_with, passing_runs)) as of_passing_percent,
    arg_max(message, (started_at, run_id)) as message, arg_max(coalesce(url, run_id), (started_at, run_id)) as latest_run
from clues join period.runs using (run_id)
group by signature
order by runs desc, signature
limit $limit
