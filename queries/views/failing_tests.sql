-- One row for each test that failed or flaked in the period, described by its latest failure.
-- column: blocking: False if it was an informing test each time that it failed.
-- column: owner: The component named by its tags.
-- cached
select
    test_key,
    arg_max(name, run_no) as name,
    arg_max(test_id, run_no) as test_id,
    arg_max(class, run_no) as class,
    arg_max(kind, run_no) as kind,
    bool_or(blocking) as blocking,
    arg_max(component, run_no) as owner,
    arg_max(message, run_no) as message
from test_failures
group by test_key
