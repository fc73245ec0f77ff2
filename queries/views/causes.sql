-- One row for each failed run that is no summary, with its primary cause.
-- column: explained: True where the cause says why the run failed, not just where.
-- lookback: 28
select
    f.run_id, f.day, f.rank, f.cause_id, f.category, f.component, f.title, f.message, f.artifact, f.line,
    f.kind, f.signature, f.basis, f.rule, f.advice, f.owner, f.bug,
    f.basis in ('rule', 'structure') and f.category <> 'unknown' as explained
from findings as f
join runs as r on r.run_id = f.run_id and r.day is not distinct from f.day
where f.rank = 1 and r.result in ('failure', 'error') and not r.is_summary
