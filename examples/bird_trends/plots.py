"""The figures: the population through time, the effects of habitat, and the routes' maps."""

import matplotlib.pyplot as plt
import numpy as np
import stannic
from matplotlib.colors import CenteredNorm, LogNorm

from bird_trends.simulate import PARAMETERS, Truth
from bird_trends.survey import Survey
from common import COLOURS


def percent_a_year(slope: np.ndarray) -> np.ndarray:
    return 100 * np.expm1(slope)


def overview(survey: Survey, fits: dict[str, stannic.Fit], truth: Truth | None) -> plt.Figure:
    """Needs no coordinates. All but the last panel show the first fit."""
    figure, (population, trends, effect) = plt.subplots(1, 3, figsize=(10, 3.4))
    fit = next(iter(fits.values()))

    years = np.arange(1, survey.n_years + 1)
    for prefix, label in [("", "full"), ("residual_", "residual")]:
        low, median, high = np.quantile(fit[f"{prefix}population"], [0.05, 0.5, 0.95], axis=0)
        population.fill_between(years, low, high, alpha=0.2, linewidth=0)
        population.plot(years, median, label=f"{label} trends")
        trend = percent_a_year(fit[f"{prefix}trend"]).mean(axis=0)
        trends.plot(survey.routes["habitat_change"], trend, "o", markersize=3, label=label)
    for (label, each), colour in zip(fits.items(), COLOURS[2:]):
        draws = each["habitat_on_abundance"]
        effect.hist(draws, 30, density=True, alpha=0.6, color=colour, label=label)
    if truth:
        population.plot(years, truth.population, "k--", label="true")
        effect.axvline(
            PARAMETERS["habitat_on_abundance"], ymax=0.75, color="k", linestyle="--", label="true"
        )

    population.set(
        title="Population (90% intervals)", xlabel="year", ylabel="birds on the mean route"
    )
    population.set_ylim(bottom=0)
    population.locator_params("x", integer=True)
    trends.set(title="Routes' trends", xlabel="habitat change (centred)", ylabel="percent a year")
    effect.set(title="Effect of habitat on abundance", xlabel="log count per unit of suitability")
    effect.set(ylabel="posterior density", yticks=[])
    effect.margins(y=0.35)
    population.legend(loc="lower left")
    trends.legend()
    effect.legend(loc="upper left")
    return figure


def maps(survey: Survey, fit: stannic.Fit, truth: Truth | None) -> plt.Figure:
    """Trends above and abundance below, each with and without the part due to habitat."""
    columns = 3 if truth else 2
    figure, panels = plt.subplots(2, columns, figsize=(2.8 * columns + 1, 6.2))
    for row, name, colours, norm, unit in [
        (panels[0], "trend", "RdYlBu", CenteredNorm(), "percent a year"),
        (panels[1], "abundance", "viridis", LogNorm(), "birds a count"),
    ]:
        values = {
            f"Full {name}": fit[name].mean(axis=0),
            f"Residual {name}": fit[f"residual_{name}"].mean(axis=0),
        }
        if truth:
            values = {f"True full {name}": truth.routes[name].to_numpy()} | values
        for title, logs in values.items():
            values[title] = percent_a_year(logs) if name == "trend" else np.exp(logs)
        norm.autoscale(np.concatenate(list(values.values())))
        for axes, (title, value) in zip(row, values.items()):
            x, y = survey.routes["x"], survey.routes["y"]
            links = survey.neighbours.T - 1
            axes.plot(
                x.to_numpy()[links], y.to_numpy()[links], color="0.88", linewidth=0.4, zorder=0
            )
            dots = axes.scatter(x, y, 42, value, cmap=colours, norm=norm, edgecolors="0.3", lw=0.3)
            axes.set(title=title, aspect="equal")
            axes.set_axis_off()
            if truth:
                axes.text(
                    0, 0.15, "sea", transform=axes.transAxes, color=COLOURS[0], style="italic"
                )
        bar = figure.colorbar(dots, ax=row, label=unit, shrink=0.85, format="%g")
        if name == "abundance":
            bar.set_ticks(plt.LogLocator(subs=[1, 2, 5]))
            bar.minorticks_off()
    return figure
