# Rscript tests/reference/trials/make.R, from the root. Simulated people, and R's answers for them.
library(psych)
library(sandwich)
set.seed(1)
save <- function(table, name) {
  write.csv(table, file.path("tests/reference/trials", name), row.names = FALSE)
}

# Forty people at two visits. Each visit's sample is measured twice.
people <- data.frame(
  person = 1:40, arm = rep(c("control", "treated"), 20), start = round(runif(40, 40, 70)),
  own = rnorm(40, 0, 3), drift = rnorm(40)
)
samples <- merge(people, expand.grid(visit = c("pre", "post"), run = 1:2))
later <- samples$visit == "post"
samples$age <- samples$start + 2 * later
samples$score <- with(samples, round(age + own + later * (drift - 1.5 * (arm == "treated")) + rnorm(160), 2))
save(samples[c("person", "arm", "visit", "run", "age", "score")], "samples.csv")

runs <- with(samples[!later, ], tapply(score, list(person, run), mean))
icc <- ICC(runs, lmer = FALSE)$results["Single_raters_absolute", ]
within <- sigma(lm(score ~ factor(person), samples[!later, ]))
save(data.frame(icc = icc$ICC, low = icc$`lower bound`, high = icc$`upper bound`, within_sd = within), "icc.csv")

visits <- with(samples, tapply(score, list(person, visit), mean))
people$change <- visits[, "post"] - visits[, "pre"]
fit <- lm(change ~ arm, people)
save(data.frame(estimate = coef(fit)[2], error = sqrt(vcovHC(fit, "HC3")[2, 2])), "change.csv")

sizes <- expand.grid(effect = c(0.02, 1, 4), sd = c(0.1, 3), power = c(0.8, 0.95), alpha = c(0.05, 0.01))
sizes <- sizes[sizes$effect / sizes$sd < 5, ]
sizes$n <- with(sizes, mapply(function(d, s, p, a) power.t.test(NULL, d, s, a, p, tol = 1e-9)$n, effect, sd, power, alpha))
save(sizes, "sizes.csv")
writeLines(
  c(R.version.string, paste("psych", packageVersion("psych")), paste("sandwich", packageVersion("sandwich"))),
  "tests/reference/trials/version.txt"
)
