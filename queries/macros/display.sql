-- Seconds as hours, with one decimal.
create or replace macro hours(seconds) as round(coalesce(seconds, 0)::double / 3600, 1);

-- Seconds as in "45s", "12m 05s" or "1h 30m".
create or replace macro duration_text(seconds) as case
    when round(seconds) < 60 then format('{}s', round(seconds)::bigint)
    when round(seconds) < 3600 then format('{}m {:02d}s', round(seconds)::bigint // 60, round(seconds)::bigint % 60)
    else format('{}h {:02d}m', round(seconds)::bigint // 3600, round(seconds)::bigint % 3600 // 60)
end;

-- A revision with each commit hash cut to 12 digits.
create or replace macro short_revision(revision) as regexp_replace(revision, '\b([0-9a-f]{12})[0-9a-f]{28}\b', '\1', 'g');

-- A signature or a title with an ellipsis for each masked part.
create or replace macro with_ellipses(text) as replace(text, '<*>', '…');

-- What it takes to point at a run.
create or replace macro run_link(run_id, build_id, url) as {run_id: run_id, build_id: build_id, url: url};

-- A run as a list of runs shows it.
create or replace macro listed_run(run_id, build_id, url, job, started_at) as
    {run_id: run_id, build_id: build_id, url: url, job: job, started_at: started_at};

-- An aggregate: the last 40 statuses in order of run, as P for passed, F for failed and R for flaked.
create or replace macro strip(run_no, status) as
    reverse(array_to_string(arg_max(case when status = 'passed' then 'P' when status = 'failed' then 'F' else 'R' end, run_no, 40), ''));
