"""Results as Markdown."""

import statistics

from problems import multiply_adds
from results import JAX, MODELS, SCALED, STANDARD, SUIRO, TF2, TORCH, Results, target


def table(title: str, header: list[str], rows: list[list[str]], note: str = "") -> str:
    if not rows:
        return ""
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [f"### {title}", body, note]))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def step_time(results: Results, workload: str, engine: str) -> str:
    engines = results.steps[workload]
    if engine not in engines:
        return ""
    time = engines[engine]["step_us"]
    is_best = time == min(figures["step_us"] for figures in engines.values())
    return f"**{number(time)}**" if is_best else number(time)


def verdict(results: Results, workload: str) -> str:
    if not results.agrees(workload):
        return "**wrong result**"
    speed_up = results.speed_up(workload)
    remark = " **slower**" if speed_up < 1 else " **short**" if speed_up < target(workload) else ""
    return f"{speed_up:.2f}x{remark}"


def standard(results: Results) -> str:
    engines, work = [SUIRO, TF2, JAX, TORCH], multiply_adds()

    def share_of_peak(name: str) -> str:
        if name not in work or not results.peak_gflops:
            return ""
        gflops = 2 * work[name] / results.steps[name][SUIRO]["step_us"] / 1e3
        return f"{gflops / results.peak_gflops:.0%}"

    rows = [
        [f"{name}: {STANDARD[name][0]}"]
        + [step_time(results, name, engine) for engine in engines]
        + [verdict(results, name), f"{target(name):g}x", share_of_peak(name)]
        for name in results.compared(STANDARD)
    ]
    header = ["Microseconds a step", *engines, "Over the fastest peer", "Target", "Share of peak"]
    return table("Standard workloads", header, rows, "PyTorch's mobilenet runs on ONNX Runtime.")


def models(results: Results) -> str:
    names = results.compared(MODELS)
    if not names:
        return ""
    rows = [
        [f"{name}: {MODELS[name]}"]
        + [step_time(results, name, SUIRO), step_time(results, name, TF2), verdict(results, name)]
        for name in names
    ]
    speed_ups = [results.speed_up(name) for name in names]
    mean, median = statistics.geometric_mean(speed_ups), statistics.median(speed_ups)
    note = f"The geometric mean is {mean:.2f}x, and the median {median:.2f}x."
    return table("Models", ["Microseconds a step", SUIRO, TF2, "Speed-up"], rows, note)


def costs(results: Results) -> str:
    def row(name: str, engines: dict[str, dict[str, float]]) -> list[str]:
        cells = [name]
        for key in ("first_ms", "mib"):
            ours, theirs = engines[SUIRO][key], engines[TF2][key]
            cells += [number(ours), number(theirs), f"{ours / theirs:.0%}"]
        return cells

    measured = {"a minimal script, whole process": results.start_up, **results.alone}
    rows = [row(name, engines) for name, engines in measured.items() if TF2 in engines]
    header = ["Workload", "suiro, ms", f"{TF2}, ms", "Share", "suiro, MiB", f"{TF2}, MiB", "Share"]
    return table("Time to the first result, and peak memory", header, rows)


def scaling(results: Results) -> str:
    def row(name: str) -> list[str]:
        model, grown = name.split(":")
        small, large = results.alone[model][SUIRO], results.alone[name][SUIRO]
        ratios = [large[key] / small[key] for key in ("step_us", "first_ms")]
        idle = results.start_up[SUIRO]["mib"]
        ratios.append((large["mib"] - idle) / (small["mib"] - idle))
        return [f"{model}, ten times the {grown}", *(f"{ratio:.1f}x" for ratio in ratios)]

    header = ["suiro", "Step", "First result", "Memory above a minimal script's"]
    return table("Scaling", header, [row(name) for name in SCALED if name in results.alone])


def markdown(results: Results) -> str:
    setting = f"Measured on {results.machine}"
    if results.peak_gflops:
        setting += f", whose arithmetic peak is {results.peak_gflops:.0f} GFLOP/s"
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    parts = [f"{setting}.\nPeers: {versions}."]
    parts += [section(results) for section in (standard, models, costs, scaling)]
    return "\n\n".join(filter(None, parts)) + "\n"
