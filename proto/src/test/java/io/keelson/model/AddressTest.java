package io.keelson.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource({"127.0.0.1:1, 127.0.0.1, 1", "node-1.example:65535, node-1.example, 65535", "[::1]:7400, ::1, 7400"})
    void readsWhatItWrites(String text, String host, int port) {
        assertThat(Address.parse(" " + text + " "))
                .isEqualTo(new Address(host, port))
                .hasToString(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host", ":7400", "host:0", "host:65536", "host:99999999999", "::1:7400", "http://h:1"})
    void refusesOtherFormsAndShowsTheRightOne(String text) {
        assertThatThrownBy(() -> Address.parse(text))
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Write host:port");
    }
}
