# Makes the simulated tables in this folder and, in expected.json, R's results for them.
# Run `Rscript make.R` here. It needs car, clubSandwich, coin, geepack, jsonlite, psych and psyphy.
set.seed(6)
out <- list(versions = c(list(R = R.version.string), sapply(
  c("car", "clubSandwich", "coin", "geepack", "psych", "psyphy"),
  function(p) as.character(packageVersion(p)), simplify = FALSE)))
save <- function(d, name) write.csv(d, name, row.names = FALSE, quote = FALSE)
ids <- function(n) sprintf("p%02d", 1:n)
tight <- glm.control(1e-14, 200)
t_row <- function(x, mu = 0, ...) {
  test <- t.test(x, mu = mu, ...)
  ci <- t.test(x)$conf.int
  list(n = length(x), mean = mean(x), sd = sd(x), ci_low = ci[1], ci_high = ci[2],
       t = unname(test$statistic), p = test$p.value, dz = (mean(x) - mu) / sd(x))
}
adjusted <- function(rows, method) unname(Map(function(row, p) c(row, p_corrected = p), rows,
                                              p.adjust(sapply(rows, `[[`, "p"), method)))

# Two unequal groups in a 2 x 4 design: a measurement and a rating.
d <- expand.grid(camera = c("a", "b", "c", "d"), speed = 1:2, participant = ids(13))
person <- as.integer(d$participant)
d$arm <- ifelse(person <= 8, "new", "old")
d$score <- round(10 + rnorm(13)[person] + as.integer(d$camera) * rnorm(13, 0.4, 0.5)[person] +
                   0.5 * d$speed * (d$arm == "old") + rnorm(nrow(d)), 2)
d$rating <- pmin(5, pmax(1, round(d$score - 8.3)))
save(d[c("participant", "arm", "speed", "camera", "score", "rating")], "scores.csv")
score <- with(d, tapply(score, list(participant, camera), mean))
rating <- with(d[d$speed == 1, ], tapply(rating, list(participant, camera), mean))
arm <- factor(ifelse(1:13 <= 8, "new", "old"))
out$ttest <- adjusted(lapply(1:4, function(i) t_row(score[, i], 11.5, alternative = "less")), "holm")
out$pairwise <- adjusted(combn(4, 2, function(i) {
  row <- t_row(score[, i[1]] - score[, i[2]])
  c(row[c("ci_low", "ci_high", "t", "p", "dz")], difference = row$mean)
}, simplify = FALSE), "bonferroni")
out$welch <- adjusted(lapply(1:4, function(i) {
  test <- t.test(score[, i] ~ arm)
  pooled <- summary(lm(score[, i] ~ arm))$sigma
  list(t = unname(test$statistic), df = unname(test$parameter), p = test$p.value,
       ci_low = test$conf.int[1], ci_high = test$conf.int[2],
       g = unname(-diff(test$estimate)) / pooled * (1 - 3 / (4 * 13 - 9)))
}), "bonferroni")
test <- friedman.test(rating)
out$friedman <- list(list(chi2 = unname(test$statistic), p = test$p.value,
                          kendall_w = unname(test$statistic) / (13 * 3)))
for (tail in c("two.sided", "greater", "less")) {
  out[[paste0("wilcoxon_", tail)]] <- combn(4, 2, function(i) {
    test <- wilcox.test(rating[, i[1]], rating[, i[2]], paired = TRUE, exact = FALSE,
                        alternative = tail)
    list(v = unname(test$statistic), p = test$p.value)
  }, simplify = FALSE)
  out[[paste0("wilcoxon_exact_", tail)]] <- combn(4, 2, function(i) list(p = as.numeric(
    coin::pvalue(coin::wilcoxsign_test(rating[, i[1]] ~ rating[, i[2]], zero.method = "Wilcoxon",
                                       distribution = "exact", alternative = tail)))),
    simplify = FALSE)
}
out$wilcoxon_chance <- lapply(1:4, function(i) {
  test <- wilcox.test(rating[, i], mu = 3, exact = FALSE, correct = FALSE)
  list(v = unname(test$statistic), p = test$p.value)
})
wide <- matrix(d$score, 13, byrow = TRUE)
cells <- expand.grid(camera = factor(1:4), speed = factor(1:2))
anova_rows <- function(model) {
  s <- suppressWarnings(summary(car::Anova(model, idata = cells, idesign = ~ speed * camera,
                                           type = 3), multivariate = FALSE))
  u <- s$univariate.tests
  lapply(setNames(nm = rownames(u)[-1]), function(e) {
    row <- list(ss = u[e, 1], df1 = u[e, 2], ss_error = u[e, 3], df2 = u[e, 4], f = u[e, 5],
                p_sphericity = u[e, 6], partial_eta_squared = u[e, 1] / (u[e, 1] + u[e, 3]),
                generalized_eta_squared = u[e, 1] / (u[e, 1] + sum(unique(u[, 3]))))
    if (!e %in% rownames(s$pval.adjustments)) return(c(row, p = u[e, 6]))
    c(row, mauchly_w = s$sphericity.tests[e, 1], mauchly_p = s$sphericity.tests[e, 2],
      epsilon_gg = s$pval.adjustments[e, 1], p = s$pval.adjustments[e, 2],
      epsilon_hf = min(1, s$pval.adjustments[e, 3]), p_hf = s$pval.adjustments[e, 4])
  })
}
options(contrasts = c("contr.sum", "contr.poly"))
out$anova <- anova_rows(lm(wide ~ 1))
out$anova_mixed <- anova_rows(lm(wide ~ arm))
options(contrasts = c("contr.treatment", "contr.poly"))
test <- anova(lm(rowMeans(wide) ~ arm))
out$anova_between <- list(list(f = test[1, "F value"], p = test[1, "Pr(>F)"], df2 = 11))

# Trials: naming one of three modes, and detecting a signal.
d <- expand.grid(trial = 1:4, level = c(0.5, 1, 2, 4, 8), expected = c("run", "sprint", "walk"),
                 participant = ids(8))
d <- d[runif(nrow(d)) > 0.1, -1]
n <- nrow(d)
skill <- rnorm(8, 0, 0.4)[d$participant] + 0.5 * (d$expected == "walk")
knows <- runif(n) < pnorm(skill + 2.5 * log10(d$level / 2))
d$response <- ifelse(knows, as.character(d$expected), sample(levels(d$expected), n, TRUE, 1:3))
d$correct <- as.integer(d$response == d$expected)
d$signal <- as.integer(d$expected != "run")
d$pressed <- as.integer(d$response != "run")
d$rt_s <- ifelse(d$pressed == 1, round(rlnorm(n, 0, 0.4), 2), NA)
d$early_presses <- rpois(n, 0.2)
save(d, "trials.csv")
recall <- with(d, tapply(correct, list(participant, expected), mean))
described <- function(x) t_row(x)[1:5]
out$accuracy <- lapply(1:3, function(i) described(recall[, i]))
out$balanced_accuracy <- list(t_row(rowMeans(recall), 1 / 3, alternative = "greater"))
share <- prop.table(table(d$participant, d$response), 1)
out$shares <- lapply(1:3, function(i) c(described(share[, i]), count = sum(table(d$response)[i])))
share <- prop.table(table(d$participant, d$expected, d$response), 1:2)
out$confusion <- lapply(0:8, function(i) described(share[, i %/% 3 + 1, i %% 3 + 1]))
out$medians <- list(described(with(d, tapply(rt_s, participant, median, na.rm = TRUE))))
binomial_row <- function(x, ...) {
  test <- binom.test(sum(x), length(x), ...)
  ci <- binom.test(sum(x), length(x))$conf.int
  list(successes = sum(x), trials = length(x), p = test$p.value, ci_low = ci[1], ci_high = ci[2])
}
out$binomial <- adjusted(lapply(split(d$correct, d$participant), binomial_row, 0.6), "bonferroni")
out$binomial_pooled <- list(binomial_row(d$correct, 2 / 3, "greater"))
yes <- d$pressed == 1 & !is.na(d$rt_s) & d$rt_s <= 1.5
rate <- function(rows) tapply(yes[rows], d$participant[rows], function(x) (sum(x) + 0.5) / (length(x) + 1))
out$detection <- lapply(c("sprint", "walk"), function(mode) {
  hit <- qnorm(rate(d$expected == mode)); alarm <- qnorm(rate(d$signal == 0))
  guessed <- sapply(split(seq_len(nrow(d)), d$participant), function(own) {
    s <- sum(d$expected[own] == mode); n <- sum(d$signal[own] == 0)
    k <- sum(yes[own] & (d$expected[own] == mode | d$signal[own] == 0)); h <- max(0, k - n):min(k, s)
    sum(dhyper(h, s, n, k) * (qnorm((h + 0.5) / (s + 1)) - qnorm((k - h + 0.5) / (n + 1))))
  })
  row <- t_row(hit - alarm); test <- t_row(hit - alarm - pmax(0, guessed), alternative = "greater")
  list(d_prime = row$mean, d_prime_sd = row$sd, d_prime_ci_low = row$ci_low, t = test$t, p = test$p,
       d_prime_guessing = mean(guessed),
       criterion = mean(-(hit + alarm) / 2),
       hit_rate = mean(tapply(yes[d$expected == mode], d$participant[d$expected == mode], mean)))
})
out$presses <- lapply(levels(d$expected), function(mode) {
  own <- d$expected == mode; hit <- own & yes & d$signal == 1
  c(list(early_share = mean(tapply(d$early_presses[own] > 0, d$participant[own], mean))),
    latency_s = if (any(hit)) mean(tapply(d$rt_s[hit], d$participant[hit], median)))
})
curve_row <- function(rows, formula, link, share = 0.5) {
  fit <- glm(formula, binomial(link), rows, control = tight, start = c(0, 0.5))
  b <- unname(coef(fit)); se <- unname(sqrt(diag(vcov(fit))))
  x <- -b[1] / b[2]
  list(intercept = b[1], slope = b[2], intercept_se = se[1], slope_se = se[2], x50 = x,
       x50_se = sqrt(drop(c(1, x) %*% vcov(fit) %*% c(1, x))) / abs(b[2]),
       log_likelihood = as.numeric(logLik(fit)))
}
out$psychometric <- unname(lapply(split(d, d$participant), curve_row, correct ~ level, "logit"))
row <- curve_row(d, correct ~ log10(level), psyphy::mafc.probit(3))
out$psychometric_floor <- list(modifyList(row, list(x50 = 10^row$x50, threshold = 10^row$x50)))
row <- curve_row(d, correct ~ log10(level), psyphy::probit.2asym(0.25, 0.02))
out$psychometric_lapse <- list(modifyList(row, list(x50 = 10^row$x50)))
fit <- glm(correct ~ offset(2 * log10(level)), binomial(psyphy::mafc.probit(3)), d, control = tight)
out$psychometric_slope <- list(list(intercept = unname(coef(fit)), intercept_se = sqrt(vcov(fit)[1]),
                                    threshold = 10^(-unname(coef(fit)) / 2)))
each <- sapply(split(d, d$participant), function(rows)
  curve_row(rows, correct ~ log10(level), psyphy::mafc.probit(3))$x50)
out$psychometric_each <- unname(lapply(each, function(x) list(threshold = 10^x)))
row <- described(each)
out$psychometric_group <- list(modifyList(row, lapply(row[c(2, 4, 5)], function(x) 10^x)))
fit <- geepack::geeglm(correct ~ level + expected, binomial, d, id = participant,
                       corstr = "exchangeable",
                       control = geepack::geese.control(epsilon = 1e-10, maxit = 100))
s <- coef(summary(fit))
out$gee_robust <- lapply(2:4, function(i) list(estimate = s[i, 1], se = s[i, 2], p = s[i, 4]))
# No package here has Mancl and DeRouen's correction for an exchangeable fit: this is its formula.
x <- model.matrix(fit); mu <- drop(plogis(x %*% coef(fit))); rho <- unname(fit$geese$alpha)
people <- lapply(split(seq_len(nrow(d)), d$participant), function(i) {
  v <- mu[i] * (1 - mu[i]); slope <- x[i, ] * v
  list(slope = slope, residual = d$correct[i] - mu[i],
       weighted = solve(sqrt(v %o% v) * (rho + diag(1 - rho, length(i))), slope))
})
bread <- solve(Reduce(`+`, lapply(people, function(p) t(p$slope) %*% p$weighted)))
meat <- Reduce(`+`, lapply(people, function(p) tcrossprod(t(p$weighted) %*% solve(
  diag(nrow(p$slope)) - p$slope %*% bread %*% t(p$weighted), p$residual))))
se <- unname(sqrt(diag(bread %*% meat %*% bread))); b <- unname(coef(fit))
out$gee_exchangeable <- lapply(2:4, function(i)
  list(estimate = b[i], se = se[i], p = 2 * pt(-abs(b[i] / se[i]), 7)))
# With independence, Mancl and DeRouen's correction is clubSandwich's CR3.
fit <- glm(correct ~ level + expected, binomial, d, control = tight)
s <- clubSandwich::coef_test(fit, "CR3", cluster = d$participant, test = "naive-t")
out$gee_reduced <- lapply(2:4, function(i) list(estimate = s$beta[i], se = s$SE[i], p = s$p_t[i]))
d$centred <- d$level - mean(d$level)
fit <- glm(correct ~ centred * expected, binomial, d, control = tight,
           contrasts = list(expected = "contr.sum"))
v <- as.matrix(clubSandwich::vcovCR(fit, d$participant, "CR3"))
out$gee_terms <- lapply(list(2, 3:4, 5:6), function(i) {
  chi2 <- drop(coef(fit)[i] %*% solve(v[i, i], coef(fit)[i])); q <- length(i)
  list(chi2 = chi2, p = pf(chi2 * (8 - q) / (7 * q), q, 8 - q, lower.tail = FALSE))
})

# Paired choices among four cameras in two scenes.
worth <- c(blend = 0.5, direct = -0.6, eased = 0, rig = 0.3)
d <- expand.grid(second = names(worth), first = names(worth), scene = c("ball", "dolly"),
                 participant = ids(12))
d <- d[d$first != d$second, 4:1]
d$chose_first <- as.integer(runif(nrow(d)) < pnorm(0.2 + worth[d$first] - worth[d$second]))
save(d, "choices.csv")
out$order_bias <- list(t_row(tapply(d$chose_first, d$participant, mean), 0.5))
d$chosen <- ifelse(d$chose_first == 1, as.character(d$first), as.character(d$second))
share_of <- function(rows, name) tapply(rows$chosen == name, rows$participant, mean)
out$preference <- unlist(unname(lapply(split(d, d$scene), function(rows) adjusted(
  combn(names(worth), 2, function(pair) t_row(share_of(
    rows[rows$first %in% pair & rows$second %in% pair, ], pair[1]), 0.5), simplify = FALSE),
  "bonferroni"))), recursive = FALSE)
out$preference_overall <- lapply(names(worth), function(name)
  described(share_of(d[d$first == name | d$second == name, ], name)))
x <- (outer(d$first, names(worth), "==") - outer(d$second, names(worth), "=="))[, -1]
scale <- function(link) {
  fit <- glm(d$chose_first ~ 0 + x, binomial(link), control = tight)
  shift <- (diag(4) - 1 / 4)[, -1]
  list(drop(shift %*% coef(fit)), sqrt(diag(shift %*% vcov(fit) %*% t(shift))))
}
logit <- scale("logit"); probit <- scale("probit")
out$scaling <- lapply(1:4, function(i) list(
  bradley_terry = logit[[1]][i], bradley_terry_se = logit[[2]][i],
  thurstone = probit[[1]][i], thurstone_se = probit[[2]][i]))

# A wide questionnaire on seven points; q3 is worded in reverse.
mood <- rnorm(15)
q <- sapply(c(q1 = 1, q2 = 1, q3 = -1, q4 = 0.5), function(w)
  pmin(7, pmax(1, round(4 + 1.3 * w * mood + rnorm(15, 0, 0.9)))))
save(data.frame(participant = ids(15), q), "questionnaire.csv")
out$likert <- lapply(1:4, function(i) c(described(q[, i]), median = median(q[, i]),
  quartile_low = unname(quantile(q[, i], 0.25)), quartile_high = unname(quantile(q[, i], 0.75))))
out$likert_counts <- lapply(1:4, function(i) as.list(setNames(tabulate(q[, i], 7), paste0("count_", 1:7))))
keyed <- cbind(q[, 1:2], q3 = 8 - q[, 3])
weighted <- cbind(q1 = 2 * q[, 1], q4 = 0.5 * q[, 4])
out$likert_subscales <- list(described(rowMeans(keyed)), described(rowSums(weighted) / 2.5))
out$likert_alpha <- lapply(list(keyed, weighted), function(items) {
  a <- suppressWarnings(psych::alpha(items, check.keys = FALSE))
  list(alpha = a$total$raw_alpha, ci_low = a$feldt$lower.ci[[1]], ci_high = a$feldt$upper.ci[[1]])
})

lines <- sprintf('"%s": %s', names(out), sapply(out, jsonlite::toJSON, auto_unbox = TRUE, digits = NA))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "expected.json")
