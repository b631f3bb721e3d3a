package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every case here ends before a command would connect to anything. */
class UsageTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            topic                                      | Missing required subcommand
            prodcue orders                             | Did you mean produce?
            produce                                    | TOPIC
            produce t --format xml                     | --format
            produce t --set acks                       | key=value
            produce t --format json --key-separator :  | is for --format text
            consume t --max -1                         | a whole number of at least 0
            consume t --from-beginning --offset 3      | not both
            topic alter t                              | Nothing to alter
            topic create t --partitions many           | --partitions
            topic elect t --partition 0                | --unclean
            topic trim t                               | --before
            topic trim t --before -1                   | nor the word end
            topic trim t --before 1 --partition 0 --all-partitions | not both
            topic compact                              | NAME
            group seek g                               | --to
            group seek g --to yesterday                | or a time such as
            group seek g --to 99999999999999999999     | an offset of at least 0
            group seek g --to 2031-13-01               | or a time such as
            group seek g --to latest --partition 1     | needs --topic
            transaction abort                          | either a transactional id or --hanging
            log dump                                   | PATH
            dev --nodes 0                              | from 1 to 20
            bench --sweep                              | needs --sample
            bench --codecs lz4                         | are for --sweep
            bench --sample f --record-size 9           | not both
            bench --rate 0                             | from 1 to 1000000
            chaos --nodes 2                            | from 3 to 7
            chaos --duration 0                         | from 1 to 3600
            chaos --duration 5 --rounds 1              | not both
            chaos --faults wipe,flood                  | kill-leader
            chaos --faults ,                           | names no fault
            """)
    void wrongUsageExitsWith2AndSaysWhatIsWrong(String command, String message) {
        assertThat(run(command)).isEqualTo(2);
        assertThat(err.toString(UTF_8)).contains(message).doesNotContain("Exception");
        assertThat(out.size()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "dev",
                "server",
                "topic",
                "topic create",
                "topic elect",
                "topic trim",
                "topic compact",
                "group seek",
                "transaction abort",
                "log dump",
                "log verify",
                "produce",
                "consume",
                "cluster health"
            })
    void everyCommandHasHelp(String command) {
        assertThat(run(command + " --help")).isZero();
        assertThat(out.toString(UTF_8)).startsWith("Usage: keelson " + command);
    }

    private int run(String command) {
        return Keelson.run(
                new Terminal(InputStream.nullInputStream(), out, new PrintStream(err, true, UTF_8)),
                command.split(" "));
    }
}
