//! A history as a picture: one small chart for each workload of each target and machine.

use std::collections::BTreeMap;

use askama::Template;

use super::{History, Measurement, Run, duration};

const COLUMNS: usize = 3;
/// The room for one chart, and the part of it between the axes.
const CELL: (usize, usize) = (400, 200);
const AXES: (f64, f64) = (310.0, 110.0);

#[derive(Template)]
#[template(
    ext = "xml",
    source = r##"<svg xmlns="http://www.w3.org/2000/svg" width="{{ width }}" height="{{ height }}" font-family="sans-serif" font-size="11">
<rect width="100%" height="100%" fill="white"/>
{%- for chart in charts %}
<g transform="translate({{ chart.left + 70 }} {{ chart.top + 55 }})">
<text x="-55" y="-33" font-size="13" font-weight="bold">{{ chart.title }}</text>
<text x="-55" y="-18" font-size="9" fill="#555">{{ chart.machine }}</text>
<path d="M0 0V{{ AXES.1 }}H{{ AXES.0 }}" fill="none" stroke="#999"/>
<text x="-6" y="4" text-anchor="end">{{ chart.ceiling }}</text>
<text x="-6" y="{{ AXES.1 + 4.0 }}" text-anchor="end">0</text>
<text y="{{ AXES.1 + 16.0 }}">{{ chart.first }}</text>
<text x="{{ AXES.0 }}" y="{{ AXES.1 + 16.0 }}" text-anchor="end">{{ chart.last }}</text>
<polyline fill="none" stroke="#1f6fb2" points="{% for point in chart.points %}{{ point.x }},{{ point.y }} {% endfor %}"/>
{%- for point in chart.points %}
<path d="M{{ point.x }} {{ point.low }}V{{ point.high }}" stroke="{{ point.colour }}"/>
<circle cx="{{ point.x }}" cy="{{ point.y }}" r="3" fill="{{ point.colour }}"><title>{{ point.label }}</title></circle>
{%- endfor %}
</g>
{%- endfor %}
</svg>
"##
)]
struct Plot<'a> {
    width: usize,
    height: usize,
    charts: Vec<Chart<'a>>,
}

struct Chart<'a> {
    left: usize,
    top: usize,
    title: String,
    machine: &'a str,
    first: &'a str,
    last: &'a str,
    ceiling: String,
    points: Vec<Point>,
}

struct Point {
    x: f64,
    y: f64,
    low: f64,
    high: f64,
    colour: &'static str,
    label: String,
}

/// An SVG of each time with its interval, run after run. Regressions are red.
pub fn plot(history: &History) -> String {
    let mut series: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for run in &history.runs {
        for time in &run.measurements {
            series.entry((&run.machine, &run.target, &run.setting, &time.name)).or_default().push((run, time));
        }
    }
    let charts: Vec<_> = series.values().enumerate().map(|(index, times)| chart(index, times)).collect();
    let (width, height) = (CELL.0 * charts.len().clamp(1, COLUMNS), CELL.1 * charts.len().div_ceil(COLUMNS).max(1));
    Plot { width, height, charts }.to_string()
}

fn chart<'a>(index: usize, times: &[(&'a Run, &Measurement)]) -> Chart<'a> {
    let ((first, time), (last, _)) = (times[0], times[times.len() - 1]);
    let ceiling = times.iter().map(|(_, time)| time.nanoseconds.high).fold(1.0, f64::max) * 1.1;
    let height = |nanoseconds: f64| (AXES.1 * (1.0 - nanoseconds / ceiling) * 10.0).round() / 10.0;
    let point = |(place, &(run, time)): (usize, &(&Run, &Measurement))| Point {
        x: (AXES.0 * (place as f64 + 0.5) / times.len() as f64).round(),
        y: height(time.nanoseconds.value),
        low: height(time.nanoseconds.low),
        high: height(time.nanoseconds.high),
        colour: if time.regression { "#d0342c" } else { "#1f6fb2" },
        label: format!("{}: {}", run.commit, duration(time.nanoseconds.value)),
    };
    Chart {
        left: index % COLUMNS * CELL.0,
        top: index / COLUMNS * CELL.1,
        title: format!("{} {}", first.target, time.name),
        machine: &first.machine,
        first: &first.commit,
        last: &last.commit,
        ceiling: duration(ceiling),
        points: times.iter().enumerate().map(point).collect(),
    }
}
