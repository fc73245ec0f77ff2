-- One row for each note of the triage file, with how its subject has fared.
-- A fix and a recovery are judged on merged code, in the jobs that the subject struck.
-- column: title: For a note on a cause or an incident, the title of that cause or the name of the test that leads it.
-- column: runs, of_runs: The runs of the period that it struck, and those that it could have.
-- column: clean_runs: Runs on merged code since it last struck there.
-- column: is_matched: False if no run of the period or its baseline has a test, cause or incident of that name.
-- column: likely_subject: For a note that matches nothing, the id of the one cause, incident or failed test that has its subject as a title, whole or cut short.
-- column: fix: holding, not yet provable or broken again; NULL if the note names no fix.
-- column: is_expired: The quarantine ended before the day of the period's newest run.
-- column: is_recovered: A quarantined test did not fail in the period, and has passed for longer than luck explains.
-- cached
with seen as (
    select
        note_no,
        count(*) filter (in_period and is_hit) as runs,
        count(*) filter (in_period) as of_runs,
        max(started_at) filter (is_hit) as last_hit,
        bool_or(is_hit) as has_struck
    from noted_runs
    group by note_no
),
merged as (
    select
        note_no, place, is_hit, in_period, coalesce(started_at >= fixed_at, false) as has_fix,
        min(place) filter (is_hit) over of_note as first_place,
        max(place) filter (is_hit) over of_note as last_place
    from noted_runs join notes using (note_no)
    where is_merged
    window of_note as (partition by note_no)
    qualify bool_or(is_hit) over (partition by note_no, noted_runs.job) or first_place is null
),
-- A rate is counted from after the first hit: the runs before it would dilute the rate, and that hit would inflate it.
counted as (
    select
        note_no,
        count(*) filter (is_hit and place > first_place) as later_hits,
        count(*) filter (place > first_place and place <= last_place) as runs_to_last_hit,
        count(*) filter (place > first_place and not has_fix) as runs_to_fix,
        count(*) filter (place > coalesce(last_place, 0)) as clean_runs,
        count(*) filter (has_fix and is_hit) as hits_since_fix,
        count(*) filter (has_fix) as runs_since_fix
    from merged
    group by note_no
),
titles as (
    select note_no, min(title) as title
    from (
        select note_no, name as title from noted_tests semi join (from notes where kind = 'incident') using (note_no)
        union all
        select note_no, title from notes join cause_summaries on subject in (cause_id, incident_id_of('cause', cause_id))
        where kind <> 'test'
    )
    group by note_no
),
-- People copy what the report shows, which masks values, drops a test's tags and cuts long titles.
shown as (
    select unnest(['cause', 'incident']) as kind, unnest([cause_id, incident_id_of('cause', cause_id)]) as id, title
    from (select cause_id, title from cause_summaries union select cause_id, title from run_causes)
    union
    select 'test', test_id, plain_name(test_id) from failed_cases
),
guesses as (
    select note_no, min(id) as likely_subject
    from (select note_no, kind, with_ellipses(subject) as given from notes)
    join shown using (kind)
    -- The name of a test that is gone may well start another's.
    where title = given or (ends_with(given, '…') or kind <> 'test' and contains(given, ' ')) and starts_with(title, rtrim(given, '…'))
    group by note_no
    having count(distinct id) = 1
),
today as (
    select least(period_end(), max(day)) as day from history.runs
)
select
    n.*, titles.title,
    coalesce(s.runs, 0) as runs, coalesce(s.of_runs, 0) as of_runs, s.last_hit, coalesce(c.clean_runs, 0) as clean_runs,
    note_no in (select note_no from noted_tests) or s.has_struck is true as is_matched,
    case
        when n.fixed_at is null then null
        when c.hits_since_fix > 0 then 'broken again'
        when c.later_hits > 0 and c.runs_since_fix >= setting('broken_runs')
            and fisher_greater(c.later_hits, c.runs_to_fix, 0, c.runs_since_fix) <= setting('false_discovery_rate') then 'holding'
        -- By then the failures that would prove it have left the baseline.
        when c.runs_since_fix >= setting('min_runs') and n.fixed_at::date + setting('baseline_days') <= today.day then 'holding'
        else 'not yet provable'
    end as fix,
    coalesce(c.hits_since_fix, 0) as hits_since_fix, coalesce(c.runs_since_fix, 0) as runs_since_fix,
    coalesce(n.quarantine_until < today.day, false) as is_expired,
    coalesce(n.quarantine_until is not null and s.runs = 0 and s.of_runs > 0 and c.clean_runs >= setting('min_runs') and if(
        c.later_hits > 0,
        fisher_greater(c.later_hits, c.runs_to_last_hit, 0, c.clean_runs) <= setting('false_discovery_rate'),
        -- With no rate to go by, 30 passes rule out one failure in ten.
        c.clean_runs >= 30), false) as is_recovered,
    if(note_no in (select note_no from noted_tests) or s.has_struck, null, likely_subject) as likely_subject
from notes as n
left join seen as s using (note_no)
left join counted as c using (note_no)
left join titles using (note_no)
left join guesses using (note_no)
cross join today
