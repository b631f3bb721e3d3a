package io.keelson.chaos.report;

import io.keelson.chaos.Fault;
import io.keelson.chaos.Verdict;

/** The report's page. It has no script, and its policy forbids it to load anything. */
public final class HtmlReport {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>Keelson chaos report</title>
            <style>
            :root { color-scheme: light dark; --page: #fff; --ink: #1c2127; --faint: #5b6470; --rule: #d9dde3;
              --good: #146c36; --bad: #b3261e; --process: #c2570c; --network: #2563c9; --disk: #a23bb0; }
            @media (prefers-color-scheme: dark) {
              :root { --page: #14171b; --ink: #e6e9ed; --faint: #9aa4b1; --rule: #333a43;
                --good: #62cf8a; --bad: #ff8a80; --process: #f5a05a; --network: #6fa8ff; --disk: #dc8ae8; } }
            body { max-width: 1000px; margin: 2rem auto; padding: 0 1rem; background: var(--page); color: var(--ink);
              font: 15px/1.5 system-ui, sans-serif; }
            h1 { font-size: 1.5rem; margin: .2rem 0; } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
            p { margin: .3rem 0; } li, td, code { overflow-wrap: anywhere; }
            .good { color: var(--good); } .bad { color: var(--bad); } .note { color: var(--faint); }
            table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
            th, td { padding: .25rem 1.5rem .25rem 0; border-bottom: 1px solid var(--rule); text-align: left; }
            .number { text-align: right; } .number, .name { white-space: nowrap; }
            svg { width: 100%; font-size: 12px; } text { fill: var(--faint); } line { stroke: var(--rule); }
            text.title { fill: var(--ink); font-size: 14px; font-weight: 600; }
            .process { fill: var(--process); } .network { fill: var(--network); } .disk { fill: var(--disk); }
            .shade { opacity: .14; } rect.main { fill: var(--ink); } rect.slowest { fill: var(--bad); }
            path { fill: none; stroke-width: 1.4; stroke-linejoin: round; stroke-linecap: round; }
            path.main { stroke: var(--ink); } path.slowest { stroke: var(--bad); stroke-width: 1; }
            </style>""";

    private HtmlReport() {}

    public static String of(Verdict verdict) {
        Markup page = new Markup().add(HEAD);
        page.add(
                "<p class='note'>Keelson chaos on {} nodes: <code>{}</code></p>",
                verdict.plan().nodeCount(),
                verdict.plan().command());
        page.add("<h1 class='{}'>{}</h1>", verdict.findings().isClean() ? "good" : "bad", verdict.headline());
        page.add("<p>{}</p>", verdict.counts());
        if (!verdict.findings().isClean()) {
            page.add("<h2>The first anomalies of each kind</h2><ul>");
            verdict.findings()
                    .examples()
                    .forEach(anomaly -> page.add("<li><b>{}</b>: {}</li>", anomaly.kind(), anomaly.description()));
            page.add("</ul>");
        }
        new TimelineChart(page, verdict).draw();
        addTallies(page, verdict);
        addFaults(page, verdict);
        return page.add("</html>").toString();
    }

    private static void addTallies(Markup page, Verdict verdict) {
        page.add("<h2>Write stalls by fault</h2>");
        page.add("<p class='note'>A stall is the longest time for which a partition committed nothing,"
                + " from the start of a fault to the start of the next.</p>");
        page.add("<table><tr><th>Fault<th class='number'>Times<th class='number'>Median stall<th"
                + " class='number'>Longest stall");
        for (Verdict.Tally tally : verdict.tallies()) {
            page.add(
                    "<tr><td class='name'>{}<td class='number'>{}<td class='number'>{}<td class='number'>{}",
                    tally.kind(),
                    tally.count(),
                    Verdict.stallText(tally.medianStallMillis()),
                    Verdict.stallText(tally.longestStallMillis()));
        }
        page.add("</table>");
    }

    private static void addFaults(Markup page, Verdict verdict) {
        page.add("<h2>Every fault</h2>");
        page.add("<table><tr><th class='number'>At<th>Fault<th>What was done<th class='number'>Lasted<th"
                + " class='number'>Stall");
        for (int index = 0; index < verdict.faults().size(); index++) {
            Fault fault = verdict.faults().get(index);
            page.add(
                    "<tr><td class='number'>{} s<td class='name'>{}<td>{}<td class='number'>{} s<td class='number'>{}",
                    fault.startMillis() / 1000.0,
                    fault.kind(),
                    fault.description(),
                    (fault.healedMillis() - fault.startMillis()) / 1000.0,
                    Verdict.stallText(verdict.stallMillis(index)));
        }
        page.add("</table>");
    }
}
