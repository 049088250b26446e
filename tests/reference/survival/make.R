# Run `Rscript make.R` in this folder. The people are simulated; version.txt names the R that ran.
library(survival)
set.seed(1)
keep <- function(table, name) write.csv(table, paste0(name, ".csv"), na = "")
writeLines(c(R.version.string, paste("survival", packageVersion("survival"))), "version.txt")

# Whole years give heavy ties, among deaths and between deaths and the censored, some at zero.
n <- 120
people <- data.frame(
  age = round(rnorm(n, 70, 6), 1),
  sex = sample(c("female", "male"), n, TRUE),
  smoking = sample(c("never", "former", "current"), n, TRUE),
  bmi = replace(round(rnorm(n, 27, 4), 1), sample(n, 9), NA),
  cg1 = round(rbeta(n, 9, 9), 3),
  cg2 = replace(round(rbeta(n, 2, 9), 3), sample(n, 25), NA),
  cg3 = round(rbeta(n, 0.3, 9), 3)
)
risk <- with(people, exp(0.06 * (age - 70) + 0.7 * (smoking == "current") - 4 * (cg1 - 0.5)))
death <- floor(10 * rexp(n) / risk)
census <- sample(0:20, n, TRUE)
people$years <- pmin(death, census)
people$died <- as.integer(death <= census)
people$score <- round(20 + 0.05 * people$age + 0.5 * (people$age > 72) + rnorm(n), 3)
people$case <- people$age + rnorm(n, 0, 6) > 72
keep(people, "people")

describe <- function(fit) {
  table <- with(summary(fit), cbind(coefficients, conf.int)[, c(1, 3, 2, 8, 9, 5), drop = FALSE])
  `colnames<-`(table, c("coef", "se", "hazard_ratio", "low", "high", "p"))
}
people$sex <- relevel(factor(people$sex), "male")
people$smoking <- factor(people$smoking, c("never", "current", "former"))
fit <- coxph(Surv(years, died) ~ age + sex + smoking + bmi, people)
keep(describe(fit), "cox")
keep(cox.zph(fit)$table, "zph")
scan <- function(cpg) describe(coxph(Surv(years, died) ~ I(100 * cpg) + age + sex, people))[1, ]
keep(t(sapply(people[c("cg1", "cg2", "cg3")], scan)), "scan")

p <- summary(aov(score ~ age * case, people))[[1]][["Pr(>F)"]]
parallel <- lm(score ~ age + case, people)
keep(data.frame(value = c(
  p_age = p[1], p = p[2], p_interaction = p[3],
  difference = coef(parallel)[[3]], low = confint(parallel)[3, 1], high = confint(parallel)[3, 2],
  d = coef(parallel)[[3]] / sigma(parallel),
  p_curved = coef(summary(lm(score ~ poly(age, 3) + case, people)))[5, 4]
)), "anova")

# Both sides of the size at which R stops being exact, without ties and with them.
ranks <- expand.grid(n = c(12, 49, 50), digits = c(3, 0))
tests <- function(n, digits) suppressWarnings({
  x <- round(people$score[1:n], digits)
  y <- round(people$score[61:72], digits)
  unname(unlist(c(wilcox.test(x, y)[c(1, 3)], wilcox.test(x - 24)[c(1, 3)])))
})
ranks[c("w", "p_rank_sum", "v", "p_signed_rank")] <- t(mapply(tests, ranks$n, ranks$digits))
keep(ranks, "ranks")
