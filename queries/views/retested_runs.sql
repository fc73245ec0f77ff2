-- One row for each failed run of a pull request in the period whose job was run again on the same revision.
select failed.run_no
from rated_runs as failed
semi join rated_runs as later
    on later.job = failed.job and later.pr = failed.pr and later.revision = failed.revision and later.run_no > failed.run_no
where failed.in_period and failed.is_failed and not failed.is_merged
