-- k of n as a percentage with one decimal; NULL if n is 0.
create or replace macro percent(k, n) as round(100 * k::double / nullif(n, 0), 1);

-- One end of the Wilson interval for k of n, z standard deviations from its centre.
create or replace macro wilson_bound(k, n, z) as case when n > 0 and k between 0 and n then
    least(1, greatest(0, (k + z * z / 2 + z * sqrt(k::double * (n - k) / n + z * z / 4)) / (n + z * z)))
end;

-- The lower end of the 95% Wilson interval for k of n, from 0 to 1; NULL if n is 0.
create or replace macro wilson_low(k, n) as wilson_bound(k, n, -1.959963984540054::double);

-- The upper end of the 95% Wilson interval for k of n.
create or replace macro wilson_high(k, n) as wilson_bound(k, n, 1.959963984540054::double);

-- k of n as a whole percentage that never rounds "some" to none or all.
create or replace macro percent_text(k, n) as case
    when k > 0 and 100 * k < n then '<1%'
    when k < n and 100 * k > 99 * n then '>99%'
    else format('{:.0f}%', 100 * k::double / n)
end;

-- A rate with its interval, as in "15% (5-36)", or "too few to tell".
create or replace macro rate_text(k, n) as case
    when n >= setting('min_runs')
        then format('{} ({:.0f}-{:.0f})', percent_text(k, n), 100 * wilson_low(k, n), 100 * wilson_high(k, n))
    else 'too few to tell'
end;

-- k of n as a struct, with the ends of its interval and its text.
create or replace macro rate_of(k, n) as {
    count: k::bigint, "of": n::bigint, low: round(wilson_low(k, n), 4), high: round(wilson_high(k, n), 4), text: rate_text(k, n)
};

-- The logarithm of n choose k.
create or replace macro log_choose(n, k) as lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);

-- The p-value of Fisher's one-sided exact test that k of n is a higher rate than base_k of base_n.
create or replace macro fisher_greater(k, n, base_k, base_n) as case
    when k + n + base_k + base_n is null then null
    when k = 0 or base_n = 0 then 1::double
    else least(1, list_sum(list_transform(
        generate_series(k::bigint, least(n, k + base_k)::bigint),
        lambda i: exp(log_choose(n, i) + log_choose(base_n, k + base_k - i) - log_choose(n + base_n, k + base_k)))))
end;

-- The chance that a standard normal value exceeds z, for z of 0 or more. It is
-- the Chebyshev fit of erfc(x) at t = 1 / (1 + x / 2), good to 7 digits far into the tail.
create or replace macro normal_tail_fit(z, t) as t / 2 * exp(
    -z * z / 2 - 1.26551223 + t * (1.00002368 + t * (0.37409196 + t * (0.09678418 + t * (-0.18628806
    + t * (0.27886807 + t * (-1.13520398 + t * (1.48851587 + t * (-0.82215223 + t * 0.17087277)))))))));

-- The chance that a standard normal value exceeds z.
create or replace macro normal_tail(z) as
    (z < 0)::integer + if(z < 0, -1, 1) * normal_tail_fit(z::double, 1 / (1 + abs(z) / sqrt(8)));

-- The p-value of the one-sided Mann-Whitney test that n values are larger than base_n others, by the
-- normal approximation with corrections for ties and continuity. rank_sum is the sum of the n values'
-- mid-ranks, and ties the sum of t^3 - t over each group of t equal values.
create or replace macro rank_test_greater(rank_sum, n, base_n, ties) as case
    when n = 0 or base_n = 0 or ties >= pow(n + base_n, 3) - (n + base_n) then 1::double
    else normal_tail((rank_sum - n * (n + base_n + 1) / 2 - 0.5)
        / sqrt(n * base_n / 12 * (n + base_n + 1 - ties / ((n + base_n) * (n + base_n - 1)))))
end;

-- The largest p-value that Benjamini-Hochberg accepts at a false discovery rate in a family of m
-- tests, or -1 if none. The list may leave out p-values above that rate.
create or replace macro benjamini_hochberg(p_values, m, rate) as coalesce(
    list_max(list_filter(list_sort(p_values), lambda p, place: p <= rate * place / m)), -1);

-- Whether k of n is enough failures, and enough points above base_k of base_n, to matter.
create or replace macro is_much_worse(k, n, base_k, base_n) as coalesce(
    k >= setting('min_failures')
    and k / nullif(n, 0) - base_k / nullif(base_n, 0) >= setting('min_worsening') - 1e-12,
    false);

-- The same for a cause. Its share is of all runs and so is small, and a doubling matters too.
create or replace macro is_much_commoner(k, n, base_k, base_n) as
    is_much_worse(k, n, base_k, base_n) or (k >= setting('min_failures') and k * base_n >= 2 * base_k * n);
