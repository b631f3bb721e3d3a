package io.keelson.wire.tls;

import static java.util.Objects.requireNonNull;

import io.grpc.netty.GrpcSslContexts;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import io.keelson.settings.TlsSettings;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One end's part in TLS: its key, whom it trusts, and what it asks of the other end. It reads its files again when they
 * change, on a thread of its own, and connections that are open stay. Thread-safe.
 */
public final class Tls implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);
    private static final long LOOK_SECONDS = 1;
    private static final Duration EXPIRY_NOTICE = Duration.ofDays(14);
    private static final ScheduledExecutorService LOOKOUT =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("keelson-tls", true));

    /** What it is for. */
    public enum Use {
        /** A client's connections. */
        CLIENT,
        /** A node's port for gRPC clients. */
        GRPC_PORT,
        /** A node's port for Kafka's clients. */
        KAFKA_PORT,
        /** A node's port for browsers. */
        HTTP_PORT,
        /** Both ends of the links between nodes. */
        PEERS
    }

    private record Contexts(
            List<ByteBuffer> files,
            @Nullable SslContext accepting,
            @Nullable SslContext dialling) {}

    private final Use use;
    private final Settings settings;
    private final Path folder;
    private final ScheduledFuture<?> looks;
    private volatile Contexts contexts;
    private String complaint = "";

    /**
     * Reads the files. Their relative paths start at the folder.
     *
     * @throws RefusedException if a setting is missing, or a file is wrong
     */
    public Tls(Use use, Settings settings, Path folder) {
        this.use = use;
        this.settings = settings;
        this.folder = folder;
        this.contexts = load(null);
        this.looks = LOOKOUT.scheduleWithFixedDelay(this::reload, LOOK_SECONDS, LOOK_SECONDS, TimeUnit.SECONDS);
    }

    /** For a port. Each connection gets what the files hold then. */
    public SslContext accepting() {
        return new LatestContext(() -> requireNonNull(contexts.accepting), null);
    }

    /** For a connection to this address, whose host the other end's certificate must name. */
    public SslContext dialling(Address address) {
        return new LatestContext(() -> requireNonNull(contexts.dialling), address);
    }

    @Override
    public void close() {
        looks.cancel(false);
    }

    private void reload() {
        try {
            Contexts former = contexts;
            contexts = load(former);
            complaint = "";
            if (!contexts.equals(former)) {
                LOG.info("New connections of {} use the changed TLS files.", use);
            }
        } catch (RefusedException wrong) {
            if (!complaint.equals(wrong.refusal().message())) {
                complaint = wrong.refusal().message();
                LOG.warn("{} goes on with the TLS files as they were. {}", use, complaint);
            }
        }
    }

    private Contexts load(@Nullable Contexts former) {
        ClientAuth clientAuth = clientAuth();
        Optional<KeyFile> keys = read(TlsSettings.KEYSTORE_LOCATION, use != Use.CLIENT);
        Optional<KeyFile> trust = read(TlsSettings.TRUSTSTORE_LOCATION, clientAuth != ClientAuth.NONE);
        List<ByteBuffer> files = Stream.of(keys, trust)
                .flatMap(Optional::stream)
                .map(KeyFile::content)
                .toList();
        if (former != null && former.files.equals(files)) {
            return former;
        }
        Optional<KeyFile.Identity> identity = keys.map(file ->
                file.identity(settings.find(TlsSettings.KEYSTORE_PASSWORD), settings.find(TlsSettings.KEY_PASSWORD)));
        identity.ifPresent(own -> warnOfExpiry(own.chain().get(0)));
        try {
            X509ExtendedTrustManager trusted =
                    Trust.in(trust.map(file -> file.authorities(settings.find(TlsSettings.TRUSTSTORE_PASSWORD))));
            X509ExtendedTrustManager judge =
                    use == Use.PEERS ? new Trust(trusted, settings.get(TlsSettings.PEER_SUBJECTS)) : trusted;
            SslContextBuilder dialling = SslContextBuilder.forClient();
            identity.ifPresent(own -> dialling.keyManager(own.key(), own.chain()));
            return new Contexts(
                    files,
                    use == Use.CLIENT
                            ? null
                            : build(
                                    SslContextBuilder.forServer(
                                                    identity.orElseThrow().key(),
                                                    identity.orElseThrow().chain())
                                            .clientAuth(clientAuth),
                                    judge),
                    use == Use.CLIENT || use == Use.PEERS ? build(dialling, judge) : null);
        } catch (GeneralSecurityException | IOException cause) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.INVALID_SETTING,
                    "TLS cannot use its files: %s. Check that the chain is in order, from the own certificate up.",
                    UserText.escape(String.valueOf(Objects.requireNonNullElse(cause.getCause(), cause)))));
        }
    }

    private SslContext build(SslContextBuilder builder, X509ExtendedTrustManager judge) throws SSLException {
        builder.sslProvider(SslProvider.JDK).protocols("TLSv1.3", "TLSv1.2").trustManager(judge);
        return (use == Use.KAFKA_PORT || use == Use.HTTP_PORT
                        ? builder
                        : GrpcSslContexts.configure(builder, SslProvider.JDK))
                .build();
    }

    private ClientAuth clientAuth() {
        return switch (use) {
            case CLIENT -> ClientAuth.NONE;
            case PEERS -> ClientAuth.REQUIRE;
            case GRPC_PORT, KAFKA_PORT, HTTP_PORT ->
                switch (settings.get(TlsSettings.CLIENT_AUTH)) {
                    case "required" -> ClientAuth.REQUIRE;
                    case "requested" -> ClientAuth.OPTIONAL;
                    default -> ClientAuth.NONE;
                };
        };
    }

    private Optional<KeyFile> read(Setting<String> location, boolean isNeeded) {
        if (isNeeded && !settings.isSet(location)) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.INVALID_SETTING,
                    "TLS needs %s. `keelson tls init` makes the files for a first cluster.",
                    location));
        }
        try {
            return settings.find(location).map(path -> new KeyFile(location.name(), folder.resolve(path)));
        } catch (InvalidPathException unusable) {
            throw new RefusedException(
                    Refusal.of(ErrorCode.INVALID_SETTING, "%s cannot name a file here. Use plain ASCII.", location));
        }
    }

    private static void warnOfExpiry(X509Certificate own) {
        Instant end = own.getNotAfter().toInstant();
        if (end.isBefore(Instant.now().plus(EXPIRY_NOTICE))) {
            LOG.warn(
                    "The certificate in {} is valid only until {}. Put a new one in its place.",
                    TlsSettings.KEYSTORE_LOCATION,
                    end);
        }
    }
}
