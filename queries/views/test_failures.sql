-- One row for each test that failed, or passed only on a retry, in an ordinary run of the period.
-- A monitor that reports "flaked" does so by design, with no retry, and is left out.
-- column: status: failed, or flaked: it also passed in that run.
-- cached
select
    run_no, job, job_key, test_key_of(class, test_id) as test_key,
    class, test_id, name, kind, status, blocking, component, message
from period.tests join ordinary_runs using (run_id)
where status <> 'passed' and is_test_result(kind, status) and (kind = 'test' or status = 'failed')
qualify row_number() over (partition by run_no, test_key order by status, name, message, kind, blocking) = 1
