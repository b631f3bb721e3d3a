package io.keelson.chaos.history;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map from small numbers to ints that takes four bytes an entry and grows without copying them. */
final class IntTable {
    static final int ABSENT = Integer.MIN_VALUE;

    private static final int PAGE_SIZE = 4096;

    private final List<int @Nullable []> pages = new ArrayList<>();
    private int end;

    /** One more than the highest index that has been set. */
    int end() {
        return end;
    }

    int get(int index) {
        int[] page = index < end ? pages.get(index / PAGE_SIZE) : null;
        return page == null ? ABSENT : page[index % PAGE_SIZE];
    }

    void set(int index, int value) {
        while (pages.size() <= index / PAGE_SIZE) {
            pages.add(null);
        }
        int[] page = pages.get(index / PAGE_SIZE);
        if (page == null) {
            page = new int[PAGE_SIZE];
            Arrays.fill(page, ABSENT);
            pages.set(index / PAGE_SIZE, page);
        }
        page[index % PAGE_SIZE] = value;
        end = Math.max(end, index + 1);
    }
}
