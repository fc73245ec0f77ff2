-- One row for each reason why files of the period were not wholly read.
-- column: problem: One example of the problems that differ only in their numbers.
select
    status,
    min(problem) as problem,
    count(*) as files,
    count(distinct run_id) as runs,
    first(path order by run_id, path) as example_path,
    arg_min(run_link(run_id, build_id, url), run_id) as example_run
from period.artifacts join period.runs using (run_id)
where status <> 'parsed'
group by status, regexp_replace(problem, '\d+', '0', 'g')
