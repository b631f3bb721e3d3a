package io.keelson.security.sasl;

import static java.util.Objects.requireNonNull;

import io.keelson.model.UserText;
import java.nio.file.Path;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.kerberos.KeyTab;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslServer;
import org.jspecify.annotations.Nullable;

/** Both ends of GSSAPI (RFC 4752), by the JDK. It proves who they are, and leaves encryption to TLS. */
public final class Kerberos {
    private static final String MECHANISM = Mechanism.GSSAPI.toString();
    private static final long RENEWAL_MILLIS = 60_000;

    private final String service;
    private final Map<String, String> options = new HashMap<>(Map.of("doNotPrompt", "true"));
    private Subject subject = new Subject();

    /** A client, which logs in to its realm with the keytab, or else takes the ticket that kinit has left. */
    public Kerberos(String service, Optional<String> principal, Optional<String> keytab) {
        this.service = service;
        principal.ifPresent(name -> options.put("principal", name));
        keytab.ifPresent(path -> options.put("keyTab", path));
        options.put(keytab.isPresent() ? "useKeyTab" : "useTicketCache", "true");
    }

    /** A node's end, for a ticket to this service on any host that the keytab has a key of. */
    public static Conversation.Examination examination(String service, Path keytab) {
        return new Accepting(service, keytab);
    }

    /** A client's end, for the node that it knows by this name. */
    public Conversation proofFor(String host) {
        Subject own = loggedIn();
        SaslClient client = as(
                own,
                () -> Sasl.createSaslClient(
                        new String[] {MECHANISM}, null, service, host, Map.of(Sasl.SERVER_AUTH, "true"), null));
        return new Conversation() {
            @Override
            public byte[] answer(byte[] token) {
                return as(own, () -> orEmpty(client.evaluateChallenge(token)));
            }

            @Override
            public boolean isComplete() {
                return client.isComplete();
            }
        };
    }

    private synchronized Subject loggedIn() {
        long soonMillis = System.currentTimeMillis() + RENEWAL_MILLIS;
        Set<KerberosTicket> tickets = subject.getPrivateCredentials(KerberosTicket.class);
        if (tickets.isEmpty()
                || tickets.stream()
                        .anyMatch(ticket -> !ticket.isCurrent()
                                || ticket.getEndTime().toInstant().toEpochMilli() < soonMillis)) {
            subject = logIn();
        }
        return subject;
    }

    private Subject logIn() {
        try {
            LoginContext login = new LoginContext("keelson", new Subject(), null, new Configuration() {
                @Override
                public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                    return new AppConfigurationEntry[] {
                        new AppConfigurationEntry(
                                "com.sun.security.auth.module.Krb5LoginModule",
                                AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                                options)
                    };
                }
            });
            login.login();
            return login.getSubject();
        } catch (LoginException refused) {
            throw Conversation.failure(("Kerberos gave this client no ticket: %s. Check sasl.kerberos.keytab and"
                            + " sasl.kerberos.principal, or run kinit.")
                    .formatted(
                            UserText.quote(String.valueOf(refused.getMessage()).strip())));
        }
    }

    /** The JDK reports a token that is garbage with all manner of unchecked exceptions. */
    private static <T> T as(Subject subject, PrivilegedExceptionAction<T> step) {
        try {
            return Subject.doAs(subject, step);
        } catch (PrivilegedActionException | RuntimeException failed) {
            Throwable cause = failed;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw Conversation.failure(
                    "Kerberos failed with %s. Check sasl.kerberos.service.name, the node's keytab and the clocks."
                            .formatted(UserText.quote(String.valueOf(cause.getMessage()))));
        }
    }

    private static byte[] orEmpty(byte @Nullable [] token) {
        return token == null ? new byte[0] : token;
    }

    private static final class Accepting implements Conversation.Examination {
        private final String service;
        private final Subject own = new Subject();
        private @Nullable SaslServer server;
        private String name = "";

        Accepting(String service, Path keytab) {
            this.service = service;
            own.getPrivateCredentials().add(KeyTab.getUnboundInstance(keytab.toFile()));
        }

        @Override
        public byte[] answer(byte[] token) {
            return as(own, () -> {
                if (server == null) {
                    server = requireNonNull(Sasl.createSaslServer(MECHANISM, service, null, Map.of(), this::authorize));
                }
                return orEmpty(server.evaluateResponse(token));
            });
        }

        @Override
        public boolean isComplete() {
            return server != null && server.isComplete();
        }

        @Override
        public String name() {
            return name;
        }

        /** Clients put all sorts of things in the authorization id, so only the ticket counts. */
        private void authorize(Callback[] callbacks) {
            for (Callback callback : callbacks) {
                if (callback instanceof AuthorizeCallback question) {
                    name = question.getAuthenticationID();
                    question.setAuthorized(true);
                }
            }
        }
    }
}
