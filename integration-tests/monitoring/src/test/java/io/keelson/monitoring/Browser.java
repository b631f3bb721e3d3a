package io.keelson.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Sandbox;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, driven as a person would: by what things are called on the page. */
final class Browser implements AutoCloseable {
    private static final Path SCREENSHOTS = Path.of("target", "screenshots");

    private final ChromeDriver driver;

    Browser(Path profile) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1280,1000",
                        "--user-data-dir=" + profile,
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setAcceptInsecureCerts(true);
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    Browser open(String url) {
        driver.get(url);
        return this;
    }

    /** Clicks the link or the button. While a dialog is open, it looks only there. */
    Browser click(String text) {
        return act(
                "a control named " + text,
                () -> find((".//*[self::a or self::button][not(@disabled)][normalize-space()='%1$s' or"
                                        + " @aria-label='%1$s']")
                                .formatted(text))
                        .click());
    }

    Browser type(String name, String text) {
        return act("a field named " + name, () -> {
            WebElement field = find(".//*[@name='%s']".formatted(name));
            field.clear();
            field.sendKeys(text);
        });
    }

    Browser choose(String name, String option) {
        return act(
                option,
                () -> find(".//select[@name='%s']/option[.='%s']".formatted(name, option))
                        .click());
    }

    Browser tick(String name) {
        return act(name, () -> find(".//input[@name='%s']".formatted(name)).click());
    }

    Browser press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
        return this;
    }

    /** Presses Tab until the control has the focus. */
    Browser tabTo(String text) {
        return act(
                "the focus on " + text,
                () -> assertThat(press(Keys.TAB)
                                .driver
                                .switchTo()
                                .activeElement()
                                .getText())
                        .isEqualTo(text));
    }

    Browser sees(String... texts) {
        return act("the page", () -> assertThat(text()).contains(texts));
    }

    Browser seesNo(String text) {
        return act("the page", () -> assertThat(text()).doesNotContain(text));
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Leaves a picture in each theme. */
    Browser shoot(String name) throws IOException {
        Files.createDirectories(SCREENSHOTS);
        for (String theme : List.of("dark", "light")) {
            driver.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
            Files.write(SCREENSHOTS.resolve(name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
        }
        return this;
    }

    /** Uncaught errors, and what the page's policy has blocked, since the last call. */
    List<String> scriptErrors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private String text() {
        return evaluate("document.body.innerText").toString().replaceAll("[ \\t]+", " ");
    }

    private WebElement find(String xpath) {
        return driver.findElement(By.xpath("(//body | //dialog)[last()]")).findElement(By.xpath(xpath));
    }

    /** A live page may redraw between a look and a click. */
    private Browser act(String what, Runnable step) {
        Sandbox.await(what).ignoreExceptionsInstanceOf(WebDriverException.class).untilAsserted(step::run);
        return this;
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        program + " is not on the PATH. docs/testing.md says how to install it."));
    }
}
