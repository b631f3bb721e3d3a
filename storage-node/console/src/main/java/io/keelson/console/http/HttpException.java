package io.keelson.console.http;

/** Ends a request with a status. The message gives the cause and the remedy. */
public final class HttpException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    public HttpException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public Response response() {
        return Response.text(status, String.valueOf(getMessage()));
    }
}
