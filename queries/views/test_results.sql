-- One row for each result of a test or monitor in an ordinary run. Skips count as neither pass nor failure.
-- column: test_key: Stands for the class and test_id, which together are a test in any job or suite.
select
    r.run_no, r.lane, t.day, hash(t.class, coalesce(t.test_id, t.name)) as test_key,
    t.class, t.test_id, t.name, t.kind, t.status, t.blocking, t.component, t.message
from history.tests as t
join ordinary_runs as r using (run_id)
where t.kind in ('test', 'monitor') and t.status <> 'skipped'
