package io.keelson.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Run;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles each block of Java in the docs. One with no class of its own is the body of a method. */
class SnippetsTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern BLOCK = Pattern.compile("(?s)```java\\n(.*?)```");
    private static final String IMPORTS = Stream.of(
                    "io.keelson.client",
                    "io.keelson.client.mock",
                    "io.keelson.state",
                    "io.keelson.testkit",
                    "java.nio.file",
                    "java.time",
                    "java.util",
                    "com.github.dockerjava.api.command",
                    "org.testcontainers.containers",
                    "org.testcontainers.containers.wait.strategy",
                    "org.testcontainers.images.builder",
                    "org.junit.jupiter.api",
                    "org.junit.jupiter.api.extension",
                    "static org.junit.jupiter.api.Assertions")
            .map(name -> "import " + name + ".*;")
            .collect(Collectors.joining());

    /** What the pages leave to the reader's application. */
    private static final String APPLICATION = "static String bill(String order) { return order; }";

    @TempDir
    Path classes;

    static Stream<Arguments> snippets() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs)
                    // The one block there is an excerpt of a test in another module.
                    .filter(page -> page.toString().endsWith(".md") && !page.endsWith("testing.md"))
                    .flatMap(page -> BLOCK.matcher(Run.read(page))
                            .results()
                            .map(block -> Arguments.of(page.getFileName(), block.group(1))))
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest(name = "{0} [{index}]")
    @MethodSource("snippets")
    void itCompiles(Path page, String snippet) {
        assertThat(errorsIn(snippet)).as("%s:%n%s", page, snippet).isEmpty();
    }

    @Test
    void aMethodThatIsGoneIsFound() {
        assertThat(errorsIn("Admin.builder(\"a:1\").gone();")).contains("gone");
    }

    private String errorsIn(String snippet) {
        String source = Pattern.compile("(?m)^class ").matcher(snippet).find()
                ? IMPORTS + snippet
                : "%s class Snippet { %s void run() throws Exception { %s%n } }"
                        .formatted(IMPORTS, APPLICATION, snippet);
        JavaFileObject file =
                new SimpleJavaFileObject(URI.create("string:///Snippet.java"), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoresErrors) {
                        return source;
                    }
                };
        StringWriter errors = new StringWriter();
        List<String> options = List.of(
                "-proc:none", "-nowarn", "-d", classes.toString(), "-cp", System.getProperty("java.class.path"));
        ToolProvider.getSystemJavaCompiler()
                .getTask(errors, null, null, options, null, List.of(file))
                .call();
        return errors.toString();
    }
}
