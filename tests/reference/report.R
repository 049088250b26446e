# Run `Rscript report.R` in this folder. Simulated people, and R's answers for a report on them.
library(splines); library(clubSandwich); library(survival)
set.seed(1)
n <- 120
people <- data.frame(
  age = round(runif(n, 30, 80), 1), sex = sample(c("female", "male"), n, TRUE),
  group = sample(c("control", "case"), n, TRUE), dose = round(rlnorm(n), 2), plate = rep(1:3, n / 3)
)
faster <- with(people, 2 * (group == "case") + 0.5 * dose + plate %% 2 + rnorm(n, 0, 3))
people$clock <- round(people$age + faster, 2)
days <- rexp(n, exp(0.04 * (people$age - 55) + 0.1 * faster) / 3000)
people$days <- round(pmin(days, 3000))
people$died <- as.integer(days < 3000)
write.csv(people, "report_people.csv", row.names = FALSE)

people$group <- relevel(factor(people$group), "control")
regression <- function(column) {
  fit <- lm(reformulate(c(column, "sex", "factor(plate)", "ns(age, df = 4)"), "clock"), people)
  found <- conf_int(fit, "CR3", cluster = seq_len(n), p_values = TRUE)[2, ]
  with(found, data.frame(column, estimate = beta, low = CI_L, high = CI_U, p = p_val))
}
people$per_sd <- people$clock / sd(resid(lm(clock ~ ns(age, df = 4), people)))
cox <- summary(coxph(Surv(days, died) ~ per_sd + age + sex + factor(plate), people))
tests <- rbind(regression("group"), regression("dose"), data.frame(
  column = "died", estimate = cox$conf.int[1, 1], low = cox$conf.int[1, 3],
  high = cox$conf.int[1, 4], p = cox$coefficients[1, 5]
))
tests$p_adjusted <- p.adjust(tests$p, "holm")
versions <- sapply(c("clubSandwich", "survival"), function(name) paste(name, packageVersion(name)))
tests$version <- paste(c(R.version.string, versions), collapse = "; ")
write.csv(tests, "report_tests.csv", row.names = FALSE)
