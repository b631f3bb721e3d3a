package io.keelson.server.api.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keelson.model.UserText;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * Producer ids as text with a check. A number that a person made up, or that another cluster issued, could be some
 * other producer's here, and the records of one would then be taken for repeats of the other's.
 */
final class ProducerIds {
    private static final Pattern FORM = Pattern.compile("p1-(\\d{1,18})-[0-9a-f]{8}");

    private ProducerIds() {}

    static String textOf(long id, String clusterId) {
        CRC32C check = new CRC32C();
        check.update((clusterId + "/" + id).getBytes(UTF_8));
        return "p1-" + id + "-" + HexFormat.of().toHexDigits((int) check.getValue());
    }

    /** @throws RefusedException unless this cluster issued it */
    static long parse(String text, String clusterId) {
        Matcher parts = FORM.matcher(text);
        long id = parts.matches() ? Long.parseLong(requireNonNull(parts.group(1))) : -1;
        if (id < 0 || !text.equals(textOf(id, clusterId))) {
            throw Exchange.invalid(
                    "This cluster has not issued the producer_id %s. Get one from NewProducer.", UserText.quote(text));
        }
        return id;
    }
}
