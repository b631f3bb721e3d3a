package io.keelson.state;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What a {@link ProcessorBuilder} was given. The application is the consumer's group. */
record ProcessorOptions(
        String application,
        List<String> inputs,
        List<Store<?, ?>> stores,
        Path folder,
        int standbys,
        long cacheBytes,
        Duration commitInterval,
        Duration unusedCopyLife,
        Guarantee output,
        RestoreListener listener) {}
