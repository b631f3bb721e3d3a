package io.keelson.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
final class Spelling {
    private static final int MAX_COMPARED_CHARS = 100;

    private Spelling() {}

    static String nearest(String typed, Collection<String> names) {
        String start =
                typed.substring(0, Math.min(typed.length(), MAX_COMPARED_CHARS)).toLowerCase(Locale.ROOT);
        return Collections.min(names, Comparator.comparingInt(name -> editDistance(start, name)));
    }

    private static int editDistance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, 1 + Math.min(row[j], row[j - 1]));
            }
        }
        return row[to.length()];
    }
}
