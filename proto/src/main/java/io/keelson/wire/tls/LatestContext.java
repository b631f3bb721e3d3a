package io.keelson.wire.tls;

import io.keelson.model.Address;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolNegotiator;
import io.netty.handler.ssl.SslContext;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSessionContext;
import org.jspecify.annotations.Nullable;

/** Stands for whichever context is the latest, for libraries that take one for good. */
final class LatestContext extends SslContext {
    private final Supplier<SslContext> latest;
    private final @Nullable Address dialled;

    LatestContext(Supplier<SslContext> latest, @Nullable Address dialled) {
        this.latest = latest;
        this.dialled = dialled;
    }

    @Override
    public boolean isClient() {
        return dialled != null;
    }

    @Override
    public List<String> cipherSuites() {
        return latest.get().cipherSuites();
    }

    @Override
    @SuppressWarnings("deprecation")
    public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
        return latest.get().applicationProtocolNegotiator();
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator) {
        return dialled == null
                ? latest.get().newEngine(allocator)
                : latest.get().newEngine(allocator, dialled.host(), dialled.port());
    }

    /** gRPC passes its authority, which is the same for every node. */
    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator, String authority, int port) {
        return newEngine(allocator);
    }

    @Override
    public SSLSessionContext sessionContext() {
        return latest.get().sessionContext();
    }
}
