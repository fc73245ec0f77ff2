-- One row for each kind and name of span in each rated run.
-- column: detail: What Terraform did to the resource; NULL for other kinds.
-- column: seconds: The longest such span that succeeded. One that failed or timed out is only a lower bound, and is left out.
-- column: failed: Whether one failed or timed out.
-- cached
select
    run_no, kind, name, if(kind = 'terraform', s.detail, null) as detail,
    max(duration_s) filter (outcome = 'success') as seconds,
    max(timeout_s) as timeout_s,
    bool_or(outcome = 'failure') as failed
from history.spans as s
join rated_runs using (run_id)
where outcome in ('success', 'failure') and name is not null
group by all
