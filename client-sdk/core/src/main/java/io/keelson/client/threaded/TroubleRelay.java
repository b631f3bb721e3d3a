package io.keelson.client.threaded;

import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes trouble from the loop to the user's listener, on the callback thread, or else to the log. */
record TroubleRelay(String clientName, @Nullable TroubleListener listener, Executor callbacks)
        implements TroubleListener {
    private static final Logger LOG = LoggerFactory.getLogger(TroubleRelay.class);

    @Override
    public void onTrouble(Trouble trouble) {
        relay(trouble, user -> user.onTrouble(trouble));
    }

    @Override
    public void onLoss(Trouble loss) {
        relay(loss, user -> user.onLoss(loss));
    }

    private void relay(Trouble trouble, Consumer<TroubleListener> call) {
        TroubleListener user = listener;
        if (user == null) {
            LOG.warn("{}: {}", clientName, trouble.message());
            return;
        }
        callbacks.execute(() -> {
            try {
                call.accept(user);
            } catch (RuntimeException thrown) {
                LOG.error("The trouble listener of {} threw", clientName, thrown);
            }
        });
    }
}
