package io.keelson.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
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

/** Reads a properties file as editors save it: with or without a byte order mark, CRLF or trailing spaces. */
public final class PropertiesFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private PropertiesFile() {}

    /**
     * Reads and checks the file.
     *
     * @param kind completes "Give the path of ..."
     * @throws RefusedException if it cannot be read, or a setting in it is wrong
     */
    public static Settings read(Path file, Catalog catalog, String kind) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw refuse("It is larger than " + MAX_BYTES + " bytes. Give the path of " + kind + ".");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return catalog.parse(parse(text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text));
        } catch (NoSuchFileException absent) {
            throw refuse("There is no such file. Give the path of " + kind + ".");
        } catch (CharacterCodingException notUtf8) {
            throw refuse("It is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException unreadable) {
            throw refuse("It cannot be read (" + UserText.escape(unreadable.toString())
                    + "). Check the path and its permissions.");
        } catch (IllegalArgumentException badEscape) {
            throw refuse("It has a backslash that starts no valid escape. Write a backslash twice.");
        }
    }

    private static Map<String, String> parse(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text));
        Map<String, String> given = new TreeMap<>();
        properties.stringPropertyNames().forEach(name -> given.put(name, properties.getProperty(name, "")));
        return given;
    }

    private static RefusedException refuse(String causeAndRemedy) {
        return new RefusedException(new Refusal(ErrorCode.INVALID_SETTING, causeAndRemedy));
    }
}
