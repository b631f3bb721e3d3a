package io.keelson.chaos.report;

import static io.keelson.model.Invariant.check;

import io.keelson.model.UserText;
import java.util.Locale;

/** Fills in HTML and SVG. Every value is escaped, so no text of a run can become markup. */
final class Markup {
    private final StringBuilder text = new StringBuilder();

    /** Adds the template, with each {@code {}} replaced by a value. A fraction is rounded to tenths. */
    Markup add(String template, Object... values) {
        int from = 0;
        for (Object value : values) {
            int hole = template.indexOf("{}", from);
            check(hole >= 0, "each value has a place", template);
            String shown =
                    value instanceof Double number ? String.format(Locale.ROOT, "%.1f", number) : value.toString();
            text.append(template, from, hole).append(escape(shown));
            from = hole + 2;
        }
        text.append(template, from, template.length()).append('\n');
        return this;
    }

    private static String escape(String raw) {
        return UserText.escape(raw)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
