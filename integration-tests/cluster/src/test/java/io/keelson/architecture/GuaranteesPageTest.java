package io.keelson.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class GuaranteesPageTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern CITATION = Pattern.compile("`(\\w+Test(?:\\.\\w+)?)`");
    private static final Pattern METHOD = Pattern.compile("void (\\w+)\\(");

    @Test
    void everyTestThatThePageNamesExists() throws IOException {
        List<String> cited = CITATION.matcher(Files.readString(ROOT.resolve("docs/guarantees.md")))
                .results()
                .map(citation -> citation.group(1))
                .toList();
        Set<String> tests = tests();

        assertThat(cited).isNotEmpty().filteredOn(name -> !tests.contains(name)).isEmpty();
    }

    private static Set<String> tests() throws IOException {
        Set<String> names = new HashSet<>();
        Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                boolean isOutput = folder.getFileName().toString().matches("target|\\.\\w.*");
                return isOutput ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                String name = file.getFileName().toString();
                if (name.endsWith("Test.java")) {
                    String test = name.substring(0, name.length() - ".java".length());
                    names.add(test);
                    METHOD.matcher(Files.readString(file))
                            .results()
                            .forEach(method -> names.add(test + "." + method.group(1)));
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return names;
    }
}
