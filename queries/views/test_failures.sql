-- One row for each test that failed or flaked in an ordinary run of the period.
-- column: status: failed, or flaked: it also passed in that run.
-- cached
select run_no, lane, test_key, class, test_id, name, kind, status, blocking, component, message
from test_results
where status in ('failed', 'flaked') and is_in_period(day)
qualify row_number() over (partition by run_no, test_key order by status, name, message, kind, blocking) = 1
