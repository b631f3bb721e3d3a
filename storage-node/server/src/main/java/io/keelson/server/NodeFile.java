package io.keelson.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.broker.NodeConfig;
import io.keelson.model.CannotRunException;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.settings.NodeSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Reads a node's properties file as editors save it: with or without a byte order mark, CRLF or trailing spaces. */
public final class NodeFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private NodeFile() {}

    /**
     * Reads and checks the file.
     *
     * @throws CannotRunException if it cannot be read, or a setting in it is wrong
     */
    public static NodeConfig read(Path file) {
        try {
            return new NodeConfig(
                    NodeSettings.CATALOG.parse(parse(textOf(file))),
                    file.toAbsolutePath().resolveSibling(""));
        } catch (NoSuchFileException absent) {
            throw refuse(file, "There is no such file. Give the path of a node's properties file.");
        } catch (CharacterCodingException notUtf8) {
            throw refuse(file, "It is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException unreadable) {
            throw refuse(
                    file,
                    "It cannot be read (" + UserText.escape(unreadable.toString())
                            + "). Check the path and its permissions.");
        } catch (IllegalArgumentException badEscape) {
            throw refuse(file, "It has a backslash that starts no valid escape. Write a backslash twice.");
        } catch (RefusedException wrong) {
            throw refuse(file, wrong.refusal().message());
        }
    }

    private static String textOf(Path file) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        }
        if (bytes.length > MAX_BYTES) {
            throw refuse(file, "It is larger than " + MAX_BYTES + " bytes. Give the path of a node's properties file.");
        }
        String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    private static Map<String, String> parse(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text));
        Map<String, String> given = new TreeMap<>();
        properties.stringPropertyNames().forEach(name -> given.put(name, properties.getProperty(name, "")));
        return given;
    }

    private static CannotRunException refuse(Path file, String causeAndRemedy) {
        return new CannotRunException("Cannot start from " + UserText.quote(file.toString()) + ": " + causeAndRemedy);
    }
}
