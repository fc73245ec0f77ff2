-- Images that a pod never got, by repository, with the registry's answer.
with answers as (
    select run_id, artifact, line, min(message) as message
    from period.kube_events
    where reason = 'Failed' and message like '%Failed to pull image%'
    group by run_id, artifact, line
)
select
    regexp_replace(name, '(@sha256:\w+|:[\w.-]+)$', '') as repository, count(distinct run_id) as runs,
    count(distinct run_id) filter (result in ('failure', 'error')) as failed_runs, count(*) as pods,
    arg_max(message, (started, run_id, name)) as message, arg_max(coalesce(url, run_id), (started, run_id)) as latest_run
from period.spans
join (select run_id, result, url, started_at as started from period.runs) using (run_id)
left join answers using (run_id, artifact, line)
where kind = 'image_pull' and outcome = 'failure'
group by repository
order by runs desc, repository
