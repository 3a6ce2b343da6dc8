# R's results for mixed.csv with cells emptied, and for a factor with a random linear trend.
# Run it in this folder: Rscript mixed_gaps.R
suppressMessages({library(lmerTest); library(emmeans); library(jsonlite)})
trials <- read.csv("mixed.csv", stringsAsFactors = TRUE)
trials$half <- factor(ifelse(as.integer(trials$scene) <= 3, "early", "late"))
terms_of <- function(fit) {
  table <- suppressMessages(anova(fit))
  list(f = table$`F value`, df1 = table$NumDF, df2 = table$DenDF, p = table$`Pr(>F)`)
}
emptied <- function(formula, gone) {
  fit <- suppressMessages(lmer(formula, trials[!gone, ]))
  means <- summary(emmeans(fit, ~camera, lmer.df = "satterthwaite"))
  list(formula = deparse1(formula), terms = terms_of(fit), means = means$emmean, se = means$SE)
}
one <- trials$arm == levels(trials$arm)[1] & trials$camera == "rig"
time <- read.csv("../misleading/mixed-time.csv", stringsAsFactors = TRUE)
trend <- lmer(discomfort ~ vignette * factor(minute) + (1 + minute | participant), time)
line <- lmer(discomfort ~ vignette * minute + (1 + minute | participant), time)
slopes <- emtrends(line, ~vignette, var = "minute", lmer.df = "satterthwaite")
write_json(list(
  versions = list(R = as.character(getRversion()), lmerTest = as.character(packageVersion("lmerTest"))),
  two_way = emptied(score ~ arm * camera + (1 | participant), one),
  three_way = emptied(score ~ arm * camera * half + (1 | participant), one & trials$half == "late"),
  trend = terms_of(trend),
  slopes = with(summary(slopes), list(estimate = minute.trend, se = SE, df = df)),
  slope_contrast = with(summary(pairs(slopes)), list(estimate = estimate, se = SE, p = p.value))
), "mixed_gaps.json", digits = NA, auto_unbox = TRUE, pretty = TRUE, na = "null")
